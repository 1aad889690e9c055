// The fleet over time: a band of states for each server, with its incidents below.

import { drawing, element, section } from "./dom.js";
import { dateAndTime, duration, epoch, whereabouts, toneOf } from "./format.js";
import { sentence } from "./incidents.js";
import { timeLabel } from "./plots.js";

const TICKS = [0, 0.25, 0.5, 0.75, 1];

/**
 * @param {ReportedServer[]} servers
 * @param {Map<string, Incident[]>} incidents by server
 */
export function timeline(servers, incidents) {
  const from = Math.min(...servers.map(({ first }) => epoch(first)));
  const longest = Math.max(1, ...servers.map(({ first, last }) => epoch(last) - epoch(first)));
  const whole = Math.max(from + 1, ...servers.map(({ last }) => epoch(last))) - from;
  // Logs from different weeks would each be a sliver, so then each band begins at its own first line.
  const apart = whole > 10 * longest;
  const span = apart ? longest : whole;

  const nameOf = (/** @type {ReportedServer} */ named) =>
    servers.every((other) => other === named || other.server !== named.server)
      ? named.server
      : `${named.server} · ${whereabouts(named)}`;

  const rows = servers.flatMap((server) => {
    const first = epoch(server.first);
    /** @type {(begin: number, end: number, look: string, y: number, height: number, text: string) => SVGElement} */
    const bar = (begin, end, look, y, height, text) =>
      drawing(
        "rect",
        {
          x: Math.min(997, Math.max(0, (1000 * (begin - (apart ? first : from))) / span)),
          width: Math.max(3, (1000 * (end - begin)) / span),
          y,
          height,
          class: look,
        },
        drawing("title", {}, text),
      );
    const states = server.states.map(([state, until], i) => {
      const since = first + (server.states[i - 1]?.[1] ?? 0);
      return bar(since, first + until, `${toneOf(state)} ${state}`, 0, 10, `${state} from ${dateAndTime(since)}`);
    });
    const marks = (incidents.get(server.id) ?? []).map((incident) =>
      bar(
        epoch(incident.start),
        epoch(incident.start) + (incident.seconds ?? 0),
        `${toneOf(incident.kind)} incident`,
        11,
        7,
        sentence(incident),
      ),
    );
    const link = { href: `#${server.id}` };
    return [
      element("a", { ...link, title: `${server.server} · ${whereabouts(server)}` }, nameOf(server)),
      element(
        "a",
        { ...link, tabindex: -1 },
        drawing("svg", { viewBox: "0 0 1000 18", preserveAspectRatio: "none" }, ...states, ...marks),
      ),
    ];
  });
  const ticks = TICKS.map((part) =>
    element("span", {}, apart ? duration(part * span) : timeLabel(from + part * span, span / 4)),
  );
  const key = ["serving", "idle", "starting", "stopped", "stalled"].map((state) =>
    element("span", { class: `key ${toneOf(state)} ${state}` }, state === "stalled" ? "stalled or crashed" : state),
  );
  return section(
    "timeline",
    "Timeline",
    `${apart ? "from each log's first line" : "UTC"}; incidents are under the states`,
    element("div", { class: "bands" }, element("span", {}), element("div", { class: "ticks" }, ...ticks), ...rows),
    element("p", {}, ...key, element("span", { class: "key warn" }, "another incident")),
  );
}
