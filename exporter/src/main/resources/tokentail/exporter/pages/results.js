// Benchmark results, live or in a report: what stands out, the sweeps, and a row for each kind of run.

import { chartBox } from "./chart.js";
import { drawing, element, section, small } from "./dom.js";
import { amount, counted, figure, seconds, whereabouts } from "./format.js";
import { drawSweep } from "./sweep.js";
import { table } from "./table.js";

const KINDS_SHOWN = 200;

const RATES = [
  ["prefill", "Prefill"],
  ["decode", "Decode"],
  ["output", "Output"],
  ["total", "Total"],
  ["speed_p50", "Tokens/s a request"],
];
const LATENCIES = [
  ["ttft", "TTFT"],
  ["tpot", "Time per token"],
  ["duration", "Whole request"],
];

/** A dot for each run, on a line from zero to the highest. @type {(values: number[], most: number) => SVGElement} */
const dots = (values, most) =>
  drawing(
    "svg",
    { class: "dots calm", viewBox: "-4 0 108 8", role: "img" },
    drawing("title", {}, values.map(amount).join(", ")),
    drawing("path", { d: "M0,4H100" }),
    ...values.map((value) => drawing("circle", { cx: (100 * value) / (most || 1), cy: 4, r: 3 })),
  );

/** @type {(kinds: RunKind[], key: string, title: string) => Column<RunKind>} */
function rateColumn(kinds, key, title) {
  const most = Math.max(...kinds.flatMap((kind) => kind.each_run[key] ?? []));
  return {
    title,
    number: true,
    cell: ({ figures, each_run: { [key]: each } }) => [
      figure(figures[key]),
      each && dots(each, most),
      each && small(`${amount(Math.min(...each))} to ${amount(Math.max(...each))}`),
    ],
  };
}

/** @type {(key: string, title: string) => Column<RunKind>} */
const latencyColumn = (key, title) => ({
  title,
  number: true,
  cell: ({ figures }) => {
    const known = (/** @type {string} */ name) => figures[`${key}_${name}`] != null;
    const main = known("p50") ? "p50" : "mean";
    const tail = ["p95", "p99", "max"]
      .filter(known)
      .map((name) => small(`${name} ${seconds(figures[`${key}_${name}`])}`));
    return [figure(figures[`${key}_${main}`], seconds), main === "mean" && known(main) && small("mean"), ...tail];
  },
});

/** Only the columns that some row has. @type {(kinds: RunKind[]) => Column<RunKind>[]} */
function kindColumns(kinds) {
  const has = (/** @type {string} */ key) =>
    kinds.some(({ figures }) => Object.keys(figures).some((name) => name.startsWith(key)));
  return [
    {
      title: "Run",
      narrow: "wide",
      cell: ({ tag, workload, concurrency, request_rate: rate }) => [
        [tag, concurrency && `concurrency ${concurrency}`, rate && `${rate} requests/s`].filter(Boolean).join(" · ") ||
          workload ||
          "–",
        small((tag || concurrency || rate) && workload),
      ],
    },
    {
      title: "Runs",
      number: true,
      cell: ({ runs, requests, failed_requests: failed, percentiles_of_latest: latest }) => [
        amount(runs),
        small(requests > 0 && counted(requests, "request")),
        failed > 0 && element("small", { class: "warn" }, `${amount(failed)} failed`),
        small(!!latest && `percentiles of the last ${amount(latest)}`),
      ],
    },
    ...RATES.filter(([key]) => has(key)).map(([key, title]) => rateColumn(kinds, key, title)),
    ...LATENCIES.filter(([key]) => has(key)).map(([key, title]) => latencyColumn(key, title)),
  ];
}

/** @param {Sweep} sweep */
function sweepBox(sweep) {
  // A refresh keeps the box, and so its chart, for as long as this key is the same.
  const box = chartBox("");
  box.dataset.key = box.dataset.sweep = JSON.stringify(sweep);
  return box;
}

/** @type {(blocks: ResultBlock[]) => Child[]} */
const blocksOf = (blocks) =>
  blocks.map((block) => {
    const about = [
      block.model,
      block.engine,
      block.tool,
      block.files > 1 && counted(block.files, "file"),
      whereabouts(block),
    ];
    const kinds = block.kinds.slice(0, KINDS_SHOWN);
    return element(
      "div",
      { class: "result", "data-key": [block.name, ...about].join(" ") },
      element("h3", {}, block.name, " ", small(about.filter(Boolean).join(" · "))),
      ...block.findings.map((finding) => element("p", { class: "finding" }, finding)),
      element("div", { class: "sweeps" }, ...block.sweeps.map(sweepBox)),
      table(kindColumns(kinds), kinds),
      kinds.length < block.kinds.length &&
        element("p", { class: "more" }, `Showing ${kinds.length} of ${amount(block.kinds.length)}.`),
    );
  });

/** Call {@link drawSweeps} once it is on the page. @type {(blocks: ResultBlock[], more?: Child) => Child} */
export const resultsSection = (blocks, more) =>
  blocks.length > 0 &&
  section(
    "results",
    "Results",
    "each figure is the median over like runs of that run's own; rates in tokens/s",
    ...blocksOf(blocks),
    more,
  );

export function drawSweeps() {
  for (const box of document.querySelectorAll("[data-sweep]:empty")) {
    if (box instanceof HTMLElement) drawSweep(box, JSON.parse(box.dataset.sweep ?? ""));
  }
}
