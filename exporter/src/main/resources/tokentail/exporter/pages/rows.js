// The columns of the live page's tables.

import { element, small } from "./dom.js";
import {
  ago,
  amount,
  badge,
  bytes,
  dateAndTime,
  duration,
  epoch,
  figure,
  percent,
  serverLink,
  toneOf,
} from "./format.js";
import { sentence } from "./incidents.js";
import { sparkline } from "./sparkline.js";

const CURRENT_SECONDS = 900;

/** A sentence stays as it was at the verdict, so after a while it is given its date. @param {Incident} incident */
const dateOf = ({ start }) =>
  Date.now() / 1000 - epoch(start) > CURRENT_SECONDS
    ? ` (as it began, ${dateAndTime(epoch(start)).slice(0, 16)} UTC)`
    : "";

/** @param {LiveServer} server */
export function condition({ state, note, stale, incidents = [] }) {
  if (stale) return [badge("old log"), small(`Not written to lately, so it raises no alert. Its last state: ${state}`)];
  // One sentence for each kind of incident, since the workers of a server often share theirs.
  const kinds = incidents.filter((incident, index) => incident.kind !== incidents[index - 1]?.kind);
  return [badge(state), badge(note), ...kinds.map((incident) => small(sentence(incident) + dateOf(incident)))];
}

/**
 * A gauge, with the last that was logged under load if the server is quiet.
 * @type {(title: string, key: keyof Load, format?: (n: number) => string) => Column<LiveServer>}
 */
const gauge = (title, key, format = amount) => ({
  title,
  key,
  number: true,
  cell: (server) => {
    const last = server.last_busy?.[key];
    const usual = key === "speed" ? server.usual_speed : null;
    return [
      figure(server[key], format),
      small(usual != null ? `usually ${amount(usual)}` : !server[key] && !!last && `last ${format(last)}`),
    ];
  },
});

/**
 * @param {number} capacity how many samples the plots show
 * @param {number} stepSeconds between two samples
 * @returns {Column<LiveServer>[]}
 */
export const serverColumns = (capacity, stepSeconds) => [
  { title: "State", key: "condition", narrow: "wide", cell: condition },
  { title: "Server", key: "server", cell: serverLink },
  { title: "Model", key: "model", cell: ({ model, engine }) => [model ?? "–", small(engine)] },
  gauge("Running", "running"),
  gauge("Queued", "queued"),
  gauge("KV cache", "token_usage", percent),
  gauge("Tokens/s a request", "speed"),
  gauge("Tokens/s", "throughput"),
  {
    title: "Failed, 5 min",
    key: "recent_failed_requests",
    number: true,
    cell: ({ recent_failed_requests: failed, recent_requests: all }) =>
      failed
        ? [
            element("span", { class: "warn" }, amount(failed)),
            small(all != null && all >= failed && `of ${amount(all)}`),
          ]
        : [all ? "0" : "–"],
  },
  {
    title: `Last ${duration(capacity * stepSeconds)}`,
    narrow: "hide",
    cell: ({ history, stale, note, state }) => [
      sparkline(history, capacity, toneOf(stale ? "old log" : (note ?? state))),
    ],
  },
  {
    title: "Last event",
    key: "last_event_age_seconds",
    number: true,
    cell: (server) => [ago(server.last_event_age_seconds)],
  },
];

/** @type {Column<Agent>[]} */
export const AGENT_COLUMNS = [
  { title: "State", cell: ({ state }) => [badge(state)] },
  { title: "Host", cell: ({ host }) => [host] },
  { title: "Not yet read", number: true, cell: (agent) => [bytes(agent.lag_bytes)] },
  { title: "Lost", number: true, cell: (agent) => [bytes(agent.lost_bytes)] },
];
