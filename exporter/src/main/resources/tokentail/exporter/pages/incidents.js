// A list of incidents. A long one can be sorted and filtered.

import { changeSettings, orderSetting, orderText, setting } from "./address.js";
import { element, onClick, section, small } from "./dom.js";
import {
  about,
  amount,
  badge,
  dateAndTime,
  duration,
  epoch,
  figure,
  serverLink,
  severityOf,
  whereabouts,
} from "./format.js";
import { nextOrder, sorted, table } from "./table.js";

const LONG_LIST = 8;

/** A link to an incident shows at least so many seconds on each side of it. */
const CONTEXT_SECONDS = 300;

/** @param {Incident} incident */
export const sentence = ({ worker, summary }) => (worker ? `${worker}: ${summary}` : summary);

/** @param {Incident} incident */
const secondsOf = ({ start, end, seconds }) => (end ? epoch(end) - epoch(start) : seconds);

/** The address of its server's plots, zoomed to it. @param {Incident} incident */
export function incidentLink(incident) {
  const start = Math.floor(epoch(incident.start));
  const length = Math.ceil(secondsOf(incident) ?? CONTEXT_SECONDS);
  const margin = Math.ceil(Math.max(CONTEXT_SECONDS, length / 2));
  return `#${incident.server_id}?from=${start - margin}&to=${start + length + margin}`;
}

/** @type {(incident: Incident, live: boolean) => string} */
function lasted(incident, live) {
  const seconds = secondsOf(incident);
  if (seconds == null) return live ? "open" : "not known";
  return incident.end ? duration(seconds) : `${duration(seconds)}, and not over`;
}

/** @type {Record<string, (incident: Incident) => string | Figure>} */
const INCIDENT_VALUES = {
  kind: ({ kind }) => -severityOf(kind),
  server: ({ server }) => server,
  start: ({ start }) => epoch(start),
  lasted: secondsOf,
  requests: (incident) => incident.requests_affected,
  lost: (incident) => incident.lost_tokens,
};

/** @type {(live: boolean, ofOneServer?: boolean) => Column<Incident>[]} */
function incidentColumns(live, ofOneServer) {
  /** @type {(Column<Incident> | false)[]} */
  const columns = [
    { title: "Kind", key: "kind", cell: ({ kind }) => [badge(kind)] },
    !ofOneServer && {
      title: "Server",
      key: "server",
      cell: (incident) => serverLink({ ...incident, id: incident.server_id }),
    },
    {
      title: "What happened",
      narrow: "wide",
      cell: (incident) => [
        sentence(incident),
        small(
          incident.file + (incident.line ? `:${incident.line}` : incident.offset ? `, byte ${incident.offset}` : ""),
        ),
      ],
    },
    {
      title: "Since (UTC)",
      key: "start",
      cell: (incident) => [
        element(
          "a",
          { href: incidentLink(incident), title: "Show it in the plots" },
          element("time", {}, dateAndTime(epoch(incident.start))),
        ),
      ],
    },
    { title: "Lasted", key: "lasted", number: true, cell: (incident) => [lasted(incident, live)] },
    !live && {
      title: "Requests",
      key: "requests",
      number: true,
      cell: (incident) => [figure(incident.requests_affected, about), small(incident.cost_since && "in the range")],
    },
    !live && {
      title: "Tokens lost",
      key: "lost",
      number: true,
      cell: ({ lost_tokens: lost, slowdown }) => [
        figure(lost, about),
        small(!!slowdown && `${about(slowdown)} times as slow`),
      ],
    },
  ];
  return columns.filter((column) => !!column);
}

/** @param {boolean} live */
const incidentOrder = (live) => orderSetting("incidents", { key: "start", descending: live });

/** @type {(incident: Incident, words: string) => boolean} */
function matches(incident, words) {
  const text = [incident.kind.replaceAll("_", " "), incident.server, whereabouts(incident), sentence(incident)]
    .join(" ")
    .toLowerCase();
  return words
    .toLowerCase()
    .split(" ")
    .every((word) => text.includes(word));
}

/**
 * @param {Incident[]} incidents
 * @param {{ live: boolean, ofOneServer?: boolean, most?: number }} options
 */
export function incidentList(incidents, { live, ofOneServer, most }) {
  const long = incidents.length >= LONG_LIST;
  const chosen = incidents.filter((incident) => !long || matches(incident, setting("find")));
  const rows = sorted(chosen, incidentOrder(live), (incident, key) => INCIDENT_VALUES[key]?.(incident)).slice(0, most);
  const hint = "Filter the incidents";
  return (
    incidents.length > 0 &&
    section(
      "incidents",
      live ? "Recent incidents" : "Incidents",
      !live && "requests affected and tokens lost are estimates",
      long &&
        element(
          "p",
          {},
          element("input", {
            id: "find",
            type: "search",
            value: setting("find"),
            placeholder: hint,
            "aria-label": hint,
          }),
          " ",
          small(rows.length < incidents.length && `${amount(rows.length)} of ${amount(incidents.length)}`),
        ),
      table(incidentColumns(live, ofOneServer), rows, {
        order: long ? incidentOrder(live) : undefined,
        sorter: "data-sort-incidents",
        key: ({ id, kind, worker, start }) => [id, kind, worker, start].join(" "),
      }),
    )
  );
}

/** Lets the reader sort and filter the list. @type {(live: boolean, show: () => void) => void} */
export function controlIncidents(live, show) {
  onClick("data-sort-incidents", (key) => {
    changeSettings({ incidents: orderText(nextOrder(incidentOrder(live), key, incidentColumns(live))) });
    show();
  });
  document.addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement && target.id === "find")) return;
    changeSettings({ find: target.value });
    show();
  });
}
