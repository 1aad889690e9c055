// A server's load over time: plots that share their cursor and their zoom.

import { FROM_ZERO, axis, colour, drawChart, valueAxis } from "./chart.js";
import { amount, dateAndTime, epoch, figure, percent, toneOf } from "./format.js";

/** @type {{ title: string, format: (n: number) => string, lines: [PlotColumn, string, string][] }[]} */
const PANELS = [
  {
    title: "Throughput, tokens/s",
    format: amount,
    lines: [
      ["peak_throughput", "peak", "pale"],
      ["throughput", "mean", "calm"],
    ],
  },
  {
    title: "Speed of one request, tokens/s",
    format: amount,
    lines: [
      ["speed", "speed", "calm"],
      ["expected_speed", "expected", "good"],
    ],
  },
  {
    title: "Requests, at their most",
    format: amount,
    lines: [
      ["running", "running", "calm"],
      ["queued", "queued", "warn"],
    ],
  },
  { title: "KV cache, at its fullest", format: percent, lines: [["token_usage", "used", "calm"]] },
];

/** @param {Plots} plots */
function timesOf(plots) {
  let second = 0;
  return plots.gaps.map((gap) => (second += gap));
}

/**
 * The columns for uPlot, which joins a line across an undefined value and breaks it at a null.
 * A line is broken where its server logged nothing for unusually long.
 * @param {Plots} plots
 * @param {PlotColumn[]} columns
 */
function aligned(plots, columns) {
  const usual = plots.gaps.toSorted((a, b) => a - b)[Math.floor((plots.gaps.length - 1) / 2)];
  const longest = Math.max(3 * usual, 2 * plots.step_seconds + 30);
  /** @type {(number | null | undefined)[][]} */
  const values = columns.map(() => []);
  /** @type {number[]} */
  const times = [];
  timesOf(plots).forEach((second, i) => {
    if (i > 0 && plots.gaps[i] > longest) {
      times.push(second - plots.gaps[i] / 2);
      values.forEach((column) => column.push(null));
    }
    times.push(second);
    columns.forEach((name, c) => values[c].push(plots[name]?.[i] ?? undefined));
  });
  return /** @type {import("uplot").AlignedData} */ ([times, ...values]);
}

/** A point with no neighbour draws no line, so it gets a dot. @type {(chart: import("uplot"), series: number) => number[]} */
function lonelyPoints(chart, series) {
  const known = [...chart.data[series].entries()].filter(([, value]) => value !== undefined);
  return known
    .filter(([, value], i) => value != null && known[i - 1]?.[1] == null && known[i + 1]?.[1] == null)
    .map(([index]) => index);
}

export class LinkedPlots {
  /** @type {{ chart: import("uplot"), columns: PlotColumn[] }[]} */
  #panels = [];
  /** @type {Incident[]} */
  #incidents = [];
  #whole = { min: 0, max: 1 };
  /** @type {{ min: number, max: number } | undefined} */
  #zoom;

  /** @param {HTMLElement} box */
  constructor(box) {
    this.box = box;
    box.addEventListener("dblclick", () => this.zoomTo(undefined));
  }

  /**
   * Draws the server, or brings the plots up to date and keeps their zoom.
   * @param {Server} server
   * @param {Incident[]} incidents
   * @param {number} openUntil the second up to which an open incident is shaded
   */
  show({ plots }, incidents, openUntil) {
    const times = timesOf(plots);
    const ends = incidents.map(({ start, end }) => Math.max(epoch(start), end ? epoch(end) : openUntil));
    this.#whole = { min: times[0], max: Math.max(times[0] + 10, ...times.slice(-1), ...ends) };
    this.#incidents = incidents;

    const panels = PANELS.map((panel) => ({ ...panel, lines: panel.lines.filter(([name]) => plots[name]) })).filter(
      ({ lines }) => lines.length,
    );
    if (panels.flatMap(({ lines }) => lines).length !== this.#panels.flatMap(({ columns }) => columns).length) {
      this.#panels.forEach(({ chart }) => chart.destroy());
      this.#panels = panels.map((panel) => this.#draw(panel, plots));
    }
    for (const { chart, columns } of this.#panels) chart.setData(aligned(plots, columns), false);
    this.zoomTo(this.#zoom);
  }

  /** @param {{ min: number, max: number } | undefined} range */
  zoomTo(range) {
    this.#zoom = range;
    const shown = range ?? this.#whole;
    for (const { chart } of this.#panels) chart.setScale("x", shown);
    this.box.dataset.from = dateAndTime(shown.min);
    this.box.dataset.to = dateAndTime(shown.max);
  }

  /**
   * @param {(typeof PANELS)[0]} panel
   * @param {Plots} plots
   */
  #draw({ title, format, lines }, plots) {
    const columns = lines.map(([name]) => name);
    const chart = drawChart(
      this.box,
      {
        title,
        height: 150,
        tzDate: (second) => uPlot.tzDate(new Date(second * 1000), "Etc/UTC"),
        scales: { y: FROM_ZERO },
        axes: [
          axis({
            size: 28,
            space: 80,
            values: (_, ticks, __, ___, step) => ticks.map((tick) => timeLabel(tick, step)),
          }),
          valueAxis(format),
        ],
        cursor: { sync: { key: "server" }, drag: { setScale: false }, y: false, bind: { dblclick: () => null } },
        series: [
          { label: "UTC", value: (_, second) => figure(second, dateAndTime) },
          ...lines.map(([, label, tone]) => ({
            label,
            stroke: colour(tone),
            width: 1.5,
            points: { show: false, filter: lonelyPoints, fill: colour(tone), size: 4 },
            value: (/** @type {unknown} */ _, /** @type {Figure} */ value) => figure(value, format),
          })),
        ],
        hooks: { drawClear: [(chart) => this.#shade(chart)], setSelect: [(chart) => this.#zoomToSelection(chart)] },
      },
      aligned(plots, columns),
    );
    return { chart, columns };
  }

  /** @param {import("uplot")} chart */
  #zoomToSelection(chart) {
    const { left, width } = chart.select;
    if (width > 3) {
      const range = { min: chart.posToVal(left, "x"), max: chart.posToVal(left + width, "x") };
      this.#panels.forEach((panel) => panel.chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false));
      this.zoomTo(range);
    }
  }

  /** @param {import("uplot")} chart */
  #shade(chart) {
    const { ctx, bbox } = chart;
    ctx.save();
    ctx.globalAlpha = 0.16;
    for (const { kind, start, end } of this.#incidents) {
      const left = Math.max(bbox.left, chart.valToPos(epoch(start), "x", true));
      const right = Math.min(bbox.left + bbox.width, chart.valToPos(end ? epoch(end) : this.#whole.max, "x", true));
      ctx.fillStyle = colour(toneOf(kind));
      if (right >= left) ctx.fillRect(left - 1, bbox.top, Math.max(3, right - left), bbox.height);
    }
    ctx.restore();
  }
}

/** @type {(second: number, stepSeconds: number) => string} */
export const timeLabel = (second, stepSeconds) =>
  dateAndTime(second).slice(
    ...(stepSeconds >= 86400 ? [0, 10] : stepSeconds >= 6 * 3600 ? [5, 16] : [11, stepSeconds >= 60 ? 16 : 19]),
  );
