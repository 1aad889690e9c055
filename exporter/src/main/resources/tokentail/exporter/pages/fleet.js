// The live fleet: its counts, and a table for each kind of thing in it.

import { adviceSection, groupsSection } from "./advice.js";
import { element, find, patch, section } from "./dom.js";
import { amount, counted, toneOf } from "./format.js";
import { incidentList } from "./incidents.js";
import { modelColumns } from "./models.js";
import { PATH_COLUMNS } from "./paths.js";
import { drawSweeps, resultsSection } from "./results.js";
import { AGENT_COLUMNS, serverColumns } from "./rows.js";
import { table } from "./table.js";

/** @typedef {{ filter: string, condition: string, order: Order, limit: number }} Choice */

const FILTER_HINT = "Filter by server, host, model or state";

/** @type {(status: Status, choice: Choice) => string} */
function whyEmpty({ servers, like_runs: results, agents, paths, ready, has_own_agent: hasOwnAgent }, choice) {
  if (servers.total + results.total > 0) return "";
  if (choice.filter.trim() || choice.condition) return "No server or result matches the filter.";
  if (!ready || (hasOwnAgent && agents.total === 0)) return "Nothing to show yet.";
  if (agents.total === 0) {
    return (
      "No agent has been heard from. Run tokentail ingest PATH beside your servers, with this exporter's --bootstrap-servers and " +
      "--topic. With several exporters, another may hold every host. To look around first, run: tokentail demo"
    );
  }
  const trouble = paths.rows.find(({ reason }) => reason);
  return trouble
    ? `An agent is running, but ${trouble.path} gives nothing: ${trouble.reason}. ${trouble.cure}.`
    : "An agent is running, but has sent no record of a server or a benchmark. Idle servers log nothing, so send one a request.";
}

/** @param {Rows<unknown>} content */
const moreButton = ({ rows, total }) =>
  rows.length < total &&
  element(
    "p",
    { class: "more" },
    element("span", {}, `Showing ${amount(rows.length)} of ${amount(total)}.`),
    " ",
    element("button", { "data-more": "" }, "Show more"),
  );

/**
 * @template Row
 * @param {[id: string, title: string, note: string]} heading
 * @param {Column<Row>[]} columns
 * @param {Rows<Row>} content
 * @param {{ order?: Order, key?: (row: Row) => string }} [options]
 */
function listing([id, title, note], columns, { rows, total }, options) {
  return total > 0 && section(id, title, note, table(columns, rows, options), moreButton({ rows, total }));
}

/** @type {(status: Status, choice: Choice) => void} */
export function showFleet(status, choice) {
  const { counts, totals, servers, history_step_seconds: step } = status;
  const failing = Object.keys(counts).filter((word) => toneOf(word) === "bad");
  document.title = [...failing.map((word) => `${counts[word]} ${word}`), "tokentail"].join(" · ");
  patch(find("#totals"), [
    totals.servers > 0 &&
      `${counted(totals.servers, "server")} · ${amount(totals.running)} running · ${amount(totals.queued)} queued · ${amount(totals.throughput)} tokens/s`,
  ]);

  // The chosen chip stays when its count reaches zero, so that it can be switched off.
  const chips = Object.entries({
    ...counts,
    ...(choice.condition && { [choice.condition]: counts[choice.condition] ?? 0 }),
  }).map(([word, count]) =>
    element(
      "button",
      {
        class: `badge ${toneOf(word)}`,
        "data-key": word,
        "data-condition": word,
        "aria-pressed": String(word === choice.condition),
      },
      `${amount(count)} ${word}`,
    ),
  );
  const empty = whyEmpty(status, choice);
  // All plots share one time axis, which grows from a minute as history comes in.
  const plotLength = Math.max(
    2,
    60 / step,
    ...[...servers.rows, ...status.models.rows].map(({ history }) => history.length),
  );
  patch(find("main"), [
    element(
      "div",
      { id: "controls" },
      element("div", { id: "counts" }, ...chips),
      element("input", {
        id: "filter",
        type: "search",
        value: choice.filter,
        placeholder: FILTER_HINT,
        "aria-label": FILTER_HINT,
      }),
    ),
    empty && element("p", { id: "empty" }, empty),
    listing(
      ["models", "Models", "headroom is the free share of the KV cache or of the running limit"],
      modelColumns(plotLength, step),
      status.models,
      { key: ({ model }) => model },
    ),
    groupsSection(status.groups.rows),
    listing(["servers", "Servers", "click one for its last hours of work"], serverColumns(plotLength, step), servers, {
      order: choice.order,
      key: ({ id, engine, model }) => [id, engine, model].join(" "),
    }),
    adviceSection(status.advice.rows),
    incidentList(status.incidents, { live: true }),
    resultsSection(status.like_runs.rows, moreButton(status.like_runs)),
    listing(["paths", "Paths", "what each agent follows"], PATH_COLUMNS, status.paths, {
      key: ({ host, path }) => `${host} ${path}`,
    }),
    listing(["agents", "Agents", ""], AGENT_COLUMNS, status.agents, { key: ({ host }) => host }),
  ]);
  drawSweeps();
}
