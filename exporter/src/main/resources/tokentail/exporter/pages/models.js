// Each model with its replicas taken together: as it is now, and day by day in a report.

import { element, section, small } from "./dom.js";
import { amount, duration, figure, percent, toneOf } from "./format.js";
import { sparkline } from "./sparkline.js";
import { table } from "./table.js";

/**
 * @param {number} capacity how many samples the plots show
 * @param {number} stepSeconds between two samples
 * @returns {Column<LiveModel>[]}
 */
export const modelColumns = (capacity, stepSeconds) => [
  { title: "Model", cell: ({ model }) => [element("a", { href: `#?filter=${encodeURIComponent(model)}` }, model)] },
  {
    title: "Replicas",
    cell: ({ counts }) =>
      Object.entries(counts).map(([word, count]) =>
        element("span", { class: `badge ${toneOf(word)}` }, `${amount(count)} ${word}`),
      ),
  },
  { title: "Tokens/s", number: true, cell: ({ throughput }) => [amount(throughput)] },
  {
    title: `Last ${duration(capacity * stepSeconds)}`,
    narrow: "hide",
    cell: ({ history, what_fell: fell }) => [sparkline(history, capacity, fell === "capacity" ? "warn" : "calm")],
  },
  {
    title: "Against the last hour",
    narrow: "wide",
    cell: ({ fell_by: by, what_fell: fell }) => [
      !!by && element("span", { class: fell === "capacity" && "warn" }, `Down ${percent(by)}: ${fell} fell`),
    ],
  },
  { title: "Running", number: true, cell: ({ running }) => [amount(running)] },
  { title: "Queued", number: true, cell: ({ queued }) => [amount(queued)] },
  { title: "Headroom", number: true, cell: ({ headroom }) => [figure(headroom, percent)] },
];

/** @param {number} share */
const exactPercent = (share) => `${+(100 * share).toFixed(3)}%`;

/** @type {(title: string, key: "prompt_tokens" | "cached_tokens" | "generated_tokens" | "cost_per_million_tokens") => Column<ModelDay>} */
const estimateColumn = (title, key) => ({
  title,
  number: true,
  cell: (day) => [figure(day[key], (n) => (day.estimated ? "~" : "") + amount(n))],
});

/** @type {Column<ModelDay>[]} */
const USAGE_COLUMNS = [
  { title: "Model", cell: ({ model }) => [model] },
  { title: "Day (UTC)", cell: ({ date }) => [element("time", {}, date)] },
  {
    title: "Requests",
    number: true,
    cell: (day) => [figure(day.requests), small(!!day.failed_requests && `${amount(day.failed_requests)} failed`)],
  },
  estimateColumn("Prompt tokens", "prompt_tokens"),
  estimateColumn("From the cache", "cached_tokens"),
  estimateColumn("Generated", "generated_tokens"),
  { title: "Busy", number: true, cell: (day) => [figure(day.busy_share, percent)] },
  {
    title: "Available",
    number: true,
    cell: ({ availability, availability_objective: objective }) => [
      figure(availability, exactPercent),
      objective != null &&
        (availability ?? 1) < objective &&
        element("small", { class: "warn" }, `under ${exactPercent(objective)}`),
    ],
  },
  {
    title: "Replicas",
    number: true,
    cell: (day) => [
      figure(day.replicas),
      small(day.replicas_needed != null && day.replicas_needed !== day.replicas && `needs ${day.replicas_needed}`),
    ],
  },
  estimateColumn("Cost of 1M tokens", "cost_per_million_tokens"),
];

/** @type {(models: ModelUsage[], most: number) => Child} */
export function usageSection(models, most) {
  const days = models.flatMap(({ model, days }) => days.map((day) => ({ ...day, model })));
  return days.length > 0 && section("usage", "Usage", "~ marks an estimate", table(USAGE_COLUMNS, days.slice(0, most)));
}
