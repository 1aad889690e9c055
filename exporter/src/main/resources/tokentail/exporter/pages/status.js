// The live page. It asks the exporter again and again, for the fleet or for the server in its address.

import { changeSettings, followAddress, orderSetting, orderText, setting, shownId } from "./address.js";
import { adviceSection, groupsSection } from "./advice.js";
import { element, find, onClick, patch } from "./dom.js";
import { showFleet } from "./fleet.js";
import { dateAndTime, epoch } from "./format.js";
import { controlIncidents } from "./incidents.js";
import { condition, serverColumns } from "./rows.js";
import { showServer } from "./server.js";
import { nextOrder, table } from "./table.js";

const REFRESH_MILLIS = 2000;
const ROWS_PER_STEP = 100;

/** @returns {import("./fleet.js").Choice} */
const chosen = () => ({
  filter: setting("filter"),
  condition: setting("condition"),
  order: orderSetting("sort", { key: "condition", descending: false }),
  limit: Number(setting("rows")) || ROWS_PER_STEP,
});

let latestRequest = 0;
let timer = 0;

/** When the figures on the page were last known to be complete, if they ever were. @type {number | undefined} */
let completeAt;

/** @param {ServerStatus} status */
function showLiveServer({ server, incidents, ready, peers, groups, advice }) {
  patch(find("#totals"), []);
  if (!server) {
    const why = ready
      ? "This exporter does not have that server. It may have been forgotten, or be with another exporter. "
      : "";
    patch(find("main"), [element("p", { id: "empty" }, why, element("a", { href: "#" }, "See all servers"))]);
    return;
  }
  document.title = `${server.server} · tokentail`;
  const figures = serverColumns(0, 0).filter(({ number }) => number);
  showServer(server, incidents, {
    live: true,
    peers,
    causes: groupsSection(groups.rows),
    more: [adviceSection(advice.rows)],
    // An hour of shading says that it goes on, and leaves room for what led up to it.
    openUntil: epoch(server.last) + Math.max(0, Math.min(3600, server.last_event_age_seconds)),
    lead: element("div", { id: "summary" }, element("p", {}, ...condition(server)), table(figures, [server])),
  });
}

/** @param {string} trouble */
function notify(trouble) {
  const since = completeAt ? ` These figures are from ${dateAndTime(completeAt).slice(11)} UTC.` : "";
  patch(find("#notice"), [trouble && trouble + since]);
  find("#notice").hidden = !trouble;
  document.body.classList.toggle("stale", !!trouble && !!completeAt);
}

async function refresh() {
  clearTimeout(timer);
  const request = ++latestRequest;
  const id = shownId();
  const choice = chosen();
  const { filter, condition, order, limit } = choice;
  const query = new URLSearchParams({
    filter,
    condition,
    sort: order.key,
    order: order.descending ? "descending" : "ascending",
    limit: `${limit}`,
  });
  const status = await fetch(id ? `server.json?${id}` : `status.json?${query}`, { signal: AbortSignal.timeout(10000) })
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null);
  if (request !== latestRequest) return;
  timer = setTimeout(() => document.hidden || refresh(), REFRESH_MILLIS);
  if (!status) {
    notify("The exporter does not answer. The page keeps trying.");
    return;
  }
  // An exporter that is stopping or starting has no servers, which must not wipe the last figures.
  if (status.ready || !completeAt || status.server || status.servers?.total) {
    if (id) showLiveServer(status);
    else showFleet(status, choice);
  }
  if (status.ready) completeAt = Date.now() / 1000;
  notify(status.ready ? "" : "This exporter has not caught up with Kafka. If that lasts, its log says why.");
  if (status.ready && status.undelivered.length) {
    patch(find("#notice"), [`${status.undelivered.join(". ")}.`]);
    find("#notice").hidden = false;
  }
}

/** @param {Parameters<typeof changeSettings>[0]} change */
function choose(change) {
  changeSettings(change);
  refresh();
}

document.addEventListener(
  "input",
  ({ target }) => target instanceof HTMLInputElement && target.id === "filter" && choose({ filter: target.value }),
);
onClick("data-condition", (word) => choose({ condition: chosen().condition !== word && word }));
onClick("data-sort", (key) => choose({ sort: orderText(nextOrder(chosen().order, key, serverColumns(0, 0))) }));
onClick("data-more", () => choose({ rows: chosen().limit + ROWS_PER_STEP }));
controlIncidents(true, refresh);
document.addEventListener("visibilitychange", refresh);
followAddress(refresh);
