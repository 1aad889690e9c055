// Figures and names as people read them. Times are in UTC, like the incidents' sentences.

import { element, small } from "./dom.js";

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const THREE_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const TWO_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });

/** @type {Record<string, string[]>} */
const TONES = {
  bad: ["crashed", "stalled", "unhealthy", "silent", "failing"],
  good: ["serving", "up"],
  calm: ["starting", "idle", "paused"],
  faint: ["stopped", "old log"],
};

const MILDEST_FIRST = [
  "decay",
  "slower_than_peers",
  "high_ttft",
  "cache_full",
  "overloaded",
  "silent",
  "stuck_starting",
  "unhealthy",
  "slow_rollout",
  "slow",
  "failing",
  "stalled",
  "crashed",
];

/** @param {number} n */
export const amount = (n) => (Math.abs(n) < 100 ? THREE_DIGITS : WHOLE).format(n);

/** @param {number} estimate */
export const about = (estimate) => TWO_DIGITS.format(estimate);

/** @param {number} ratio */
export const percent = (ratio) => `${Math.round(ratio * 100)}%`;

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} s */
export const seconds = (s) => (s < 1 ? `${amount(s * 1000)} ms` : `${amount(s)} s`);

/** @type {(n: number, units: [number, string][]) => string} */
const scaled = (n, units) => {
  const [size, unit] = units.findLast(([size]) => n >= 2 * size) ?? units[0];
  return `${Math.round(n / size)} ${unit}`;
};

/** @param {number} n */
export const bytes = (n) =>
  scaled(
    n,
    ["B", "KiB", "MiB", "GiB"].map((unit, power) => [1024 ** power, unit]),
  );

/** @param {number} s */
export const duration = (s) =>
  scaled(s, [
    [1, "s"],
    [60, "min"],
    [3600, "h"],
    [86400, "d"],
  ]);

/** @param {number} s */
export const ago = (s) => duration(Math.abs(s)) + (s < 0 ? " ahead" : " ago");

/** @param {string} time */
export const epoch = (time) => Date.parse(time) / 1000;

/** @param {number} second since the epoch */
export const dateAndTime = (second) => new Date(second * 1000).toISOString().slice(0, 19).replace("T", " ");

/** @param {string} word a state, or a kind of incident */
export const toneOf = (word) => Object.keys(TONES).find((tone) => TONES[tone].includes(word)) ?? "warn";

/** Higher for a worse kind of incident. @param {string} kind */
export const severityOf = (kind) => MILDEST_FIRST.indexOf(kind);

/** @param {string | null | undefined} word */
export const badge = (word) => word && element("span", { class: `badge ${toneOf(word)}` }, word.replaceAll("_", " "));

/** @type {(value: Figure, format?: (n: number) => string) => string} */
export const figure = (value, format = amount) => (value == null ? "–" : format(value));

/** The host and the labels, which tell namesakes apart. @param {Pick<Named, "host" | "labels">} server */
export const whereabouts = ({ host, labels }) =>
  [host, ...Object.entries(labels).map(([name, value]) => `${name}=${value}`)].join(" · ");

/** @param {Named} server */
export const serverLink = (server) => [
  element("a", { href: `#${server.id}` }, server.server),
  small(whereabouts(server)),
];

export const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;
