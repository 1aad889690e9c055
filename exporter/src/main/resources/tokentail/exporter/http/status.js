// Names come from logs, so they enter the page only as text nodes, never as markup.

const REFRESH_MILLIS = 2000;
const ROWS_PER_STEP = 100;
const TONES = {
  crashed: "bad", stalled: "bad", unhealthy: "bad", silent: "bad", failing: "bad",
  slow: "warn", "slow rollout": "warn", "slower than peers": "warn", decay: "warn", overloaded: "warn",
  "cache full": "warn", "high ttft": "warn", unrecognised: "warn", unknown: "warn",
  serving: "good", up: "good", starting: "calm", idle: "calm", stopped: "faint",
};

const find = (selector) => document.querySelector(selector);
const filter = find("#filter");
let limit = ROWS_PER_STEP;
let latestRequest = 0;
let timer;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter((child) => child));
  return node;
}

const amount = (n) => n.toLocaleString("en-US", { maximumFractionDigits: n < 100 ? 1 : 0 });
const percent = (ratio) => `${Math.round(ratio * 100)}%`;
const seconds = (s) => (s < 1 ? `${Math.round(s * 1000)} ms` : `${amount(s)} s`);
const scaled = (n, units) => {
  const [size, unit] = units.findLast(([size]) => n >= size) ?? units[0];
  return `${Math.round(n / size)} ${unit}`;
};
const bytes = (n) => scaled(n, [[1, "B"], [2 ** 10, "KiB"], [2 ** 20, "MiB"], [2 ** 30, "GiB"]]);
const ago = (s) =>
  scaled(Math.abs(s), [[1, "s"], [60, "min"], [3600, "h"], [86400, "d"]]) + (s < 0 ? " ahead" : " ago");

const badge = (word) => word && element("span", `badge ${TONES[word]}`, word);
const small = (text) => text && element("small", "", text);
const name = (text, detail) => element("td", "name", text ?? "–", small(detail));
const number = (value, format = amount, detail) =>
  element("td", "number", value == null ? "–" : format(value), small(detail));

/** Throughput from zero to its peak, newest at the right. Unknown values leave a gap. */
function plot(samples, capacity, tone) {
  const svgElement = (tag, attributes) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    Object.entries(attributes).forEach(([key, value]) => node.setAttribute(key, value));
    return node;
  };
  const peak = Math.max(...samples, 0);
  const x = (index) => ((capacity - samples.length + index) * 180) / (capacity - 1);
  let line = "";
  let area = "";
  samples.forEach((sample, index) => {
    if (sample == null) return;
    const point = `${x(index).toFixed(1)},${(31 - (29 * sample) / (peak || 1)).toFixed(1)}`;
    const first = samples[index - 1] == null;
    line += `${first ? `M${point}` : ""}L${point}`;
    area += `${first ? `M${x(index)},32` : ""}L${point}${samples[index + 1] == null ? "V32Z" : ""}`;
  });
  const svg = svgElement("svg", { class: tone, viewBox: "0 0 180 32", role: "img" });
  const title = svgElement("title", {});
  title.textContent = `Peak: ${amount(peak)} tokens/s`;
  svg.append(title, svgElement("path", { class: "area", d: area }), svgElement("path", { class: "line", d: line }));
  return svg;
}

/** One sentence for each kind of incident, since the workers of a server often share theirs. */
const sentences = (incidents) => incidents
  .filter((incident, index) => incident.kind !== incidents[index - 1]?.kind)
  .map(({ worker, summary }) => small(worker ? `${worker}: ${summary}` : summary));

const CELLS = {
  servers: (server, plotLength) => [
    element("td", "state", badge(server.state), badge(server.note), small(server.reason),
      small(server.stale && "an old log, which raises no alert"), ...sentences(server.incidents ?? [])),
    Object.assign(name(server.server, server.host), { title: server.file ?? "" }),
    name(server.model, server.engine),
    number(server.running),
    number(server.queued),
    number(server.token_usage, percent),
    number(server.speed, amount, server.usual_speed != null && `usually ${amount(server.usual_speed)}`),
    number(server.throughput),
    element("td", "", plot(server.history, plotLength, TONES[server.note ?? server.state])),
    number(server.last_event_age_seconds, ago),
  ],
  benchmarks: (run) => [
    name(run.tag, run.tool),
    name(run.server, run.host),
    name(run.model),
    number(run.concurrency, String, run.request_rate && `${run.request_rate} requests/s`),
    ...[run.prefill_tps, run.decode_tps, run.output_tps, run.total_tps].map((rate) => number(rate)),
    number(run.ttft_seconds, seconds, run.ttft_statistic),
    number(run.runs),
  ],
  results: (result) => [
    name(result.server, result.host),
    name(result.model),
    number(result.requests),
    number(result.failed),
    number(result.prompt_tokens),
    number(result.generated_tokens),
  ],
  agents: (agent) => [
    element("td", "", badge(agent.state)),
    name(agent.host),
    number(agent.lag_bytes, bytes),
    number(agent.lost_bytes, bytes),
  ],
};

function whyEmpty(status) {
  if (status.servers.total + status.benchmarks.total + status.results.total > 0) return "";
  if (filter.value.trim()) return "No server or result matches the filter.";
  if (!status.ready) return "Nothing to show yet.";
  if (status.agents.total > 0) {
    return "An agent is running, but has sent no record of a server or a benchmark. Idle servers log " +
      "nothing, so send one a request. To see what tokentail reads in a file, run: tokentail parse FILE";
  }
  return "No agent has been heard from. Run tokentail ingest PATH beside your servers, with this " +
    "exporter's --bootstrap-servers and --topic. With several exporters, another may hold every host. " +
    "To look around first, run: tokentail demo";
}

function say(selector, text) {
  const node = find(selector);
  if (node.textContent !== text) node.textContent = text;
  node.hidden = !text;
}

function countButton([word, count]) {
  const button = element("button", `badge ${TONES[word]}`, `${amount(count)} ${word}`);
  button.onclick = () => {
    filter.value = filter.value === word ? "" : word;
    refresh();
  };
  return button;
}

/** Leaves alone what has not changed, and what the user is selecting in order to copy it. */
function replace(parent, children) {
  const selection = getSelection();
  const selecting = !selection.isCollapsed && parent.contains(selection.anchorNode);
  const same = parent.children.length === children.length &&
    children.every((child, index) => child.isEqualNode(parent.children[index]));
  if (!selecting && !same) parent.replaceChildren(...children);
}

function render(status) {
  const { counts, totals } = status;
  const failing = Object.keys(counts).filter((word) => TONES[word] === "bad");
  document.title = [...failing.map((word) => `${counts[word]} ${word}`), "tokentail"].join(" · ");
  say("#notice", status.ready ? "" :
    "This exporter has not caught up with Kafka, so figures may be old or missing. If that lasts, its log says why.");
  say("#totals", totals.servers === 0 ? " " :
    `${amount(totals.servers)} ${totals.servers === 1 ? "server" : "servers"} · ${amount(totals.running)} running · ` +
    `${amount(totals.queued)} queued · ${amount(totals.throughput)} tokens/s`);
  say("#empty", whyEmpty(status));
  find("#controls").hidden = !filter.value && document.activeElement !== filter &&
    totals.servers + status.benchmarks.total + status.results.total === 0;
  replace(find("#counts"), Object.entries(counts).map(countButton));

  // All plots share one time axis, which grows from a minute as history comes in.
  const step = status.history_step_seconds;
  const plotLength = Math.max(60 / step, ...status.servers.rows.map((row) => row.history.length));
  say("#span", `Last ${amount((plotLength * step) / 60)} min`);

  for (const [section, cells] of Object.entries(CELLS)) {
    const { rows, total } = status[section];
    find(`#${section}`).hidden = total === 0;
    replace(find(`#${section} tbody`), rows.map((row) => element("tr", "", ...cells(row, plotLength))));
    find(`#${section} .more`).hidden = rows.length === total;
    find(`#${section} .more span`).textContent = `Showing ${amount(rows.length)} of ${amount(total)}.`;
    find(`#${section} .more button`).hidden = rows.length < limit;
  }
}

async function refresh() {
  clearTimeout(timer);
  const request = ++latestRequest;
  const query = new URLSearchParams({ filter: filter.value, limit });
  const status = await fetch(`status.json?${query}`, { signal: AbortSignal.timeout(10000) })
    .then((response) => response.json())
    .catch(() => null);
  if (request !== latestRequest) return;
  timer = setTimeout(() => document.hidden || refresh(), REFRESH_MILLIS);
  document.body.classList.toggle("stale", !status);
  if (status) render(status);
  else say("#notice", "The exporter does not answer. These are its last figures; the page keeps trying.");
}

filter.oninput = refresh;
document.onvisibilitychange = refresh;
for (const button of document.querySelectorAll(".more button")) {
  button.onclick = () => {
    limit += ROWS_PER_STEP;
    refresh();
  };
}
refresh();
