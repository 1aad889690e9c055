// A server's load over time: plots that share their cursor and their zoom.

import { changeSettings, setting } from "./address.js";
import { FROM_ZERO, axis, colour, drawChart, ink, valueAxis } from "./chart.js";
import { amount, dateAndTime, epoch, figure, percent, toneOf } from "./format.js";
import { stepped, zoomByTouch } from "./zoom.js";

/** However far apart a server's lines usually are, a silence of this many seconds breaks a line. */
const LONGEST_JOINED = 300;
const PEER_TONES = 4;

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

/** @typedef {{ plots: Plots, column: PlotColumn, label: string, tone: string }} PlotLine */

/** @type {(server: Server, peers: Peer[]) => { title: string, format: (n: number) => string, lines: PlotLine[] }[]} */
const panelsOf = ({ plots }, peers) =>
  PANELS.map((panel) => {
    const own = panel.lines.map(([column, label, tone]) => ({ plots, column, label, tone }));
    const ofPeers =
      own[0].column === "speed"
        ? peers.map((peer, i) => ({ ...own[0], plots: peer.plots, label: peer.server, tone: `peer-${i % PEER_TONES}` }))
        : [];
    return { ...panel, lines: [...own, ...ofPeers].filter((line) => line.plots[line.column]) };
  }).filter(({ lines }) => lines.length);

/** @param {Plots} plots */
function timesOf(plots) {
  let second = 0;
  return plots.gaps.map((gap) => (second += gap));
}

/**
 * The columns for uPlot, which joins a line across an undefined value and breaks it at a null.
 * A line is broken where its figure was not logged for unusually long.
 * @param {PlotLine[]} lines
 */
function aligned(lines) {
  const tables = lines.map(({ plots, column: name }) => {
    const times = timesOf(plots);
    const known = times.flatMap((second, i) => (plots[name]?.[i] == null ? [] : [{ second, value: plots[name][i] }]));
    const gaps = known.map(({ second }, i) => second - (known[i - 1]?.second ?? second));
    const usual = gaps.toSorted((a, b) => a - b)[Math.floor(gaps.length / 2)];
    const longest = Math.max(Math.min(3 * usual, LONGEST_JOINED), 2 * plots.step_seconds + 30);
    const points = known.flatMap((point, i) =>
      gaps[i] > longest ? [{ second: point.second - 0.5, value: null }, point] : [point],
    );
    return /** @type {import("uplot").AlignedData} */ ([
      points.map(({ second }) => second),
      points.map(({ value }) => value),
    ]);
  });
  return uPlot.join(tables);
}

/** A point with no neighbour draws no line, so it gets a dot. @type {(chart: import("uplot"), series: number) => number[]} */
function lonelyPoints(chart, series) {
  const known = [...chart.data[series].entries()].filter(([, value]) => value !== undefined);
  return known
    .filter(([, value], i) => value != null && known[i - 1]?.[1] == null && known[i + 1]?.[1] == null)
    .map(([index]) => index);
}

export class LinkedPlots {
  /** @type {import("uplot")[]} */
  #charts = [];
  /** The labels of the lines that are drawn. */
  #drawn = "";
  /** @type {Incident[]} */
  #incidents = [];
  #whole = { min: 0, max: 1 };

  /** @param {HTMLElement} box */
  constructor(box) {
    this.box = box;
    box.addEventListener("dblclick", () => this.zoomTo(undefined));
  }

  /**
   * Draws the server, or brings the plots up to date and keeps their zoom.
   * @param {Server} server
   * @param {Peer[]} peers
   * @param {Incident[]} incidents
   * @param {number} openUntil the second up to which an open incident is shaded
   */
  show(server, peers, incidents, openUntil) {
    const times = timesOf(server.plots);
    const ends = incidents.map(({ start, end }) => Math.max(epoch(start), end ? epoch(end) : openUntil));
    this.#whole = { min: times[0], max: Math.max(times[0] + 10, ...times.slice(-1), ...ends) };
    this.#incidents = incidents;

    const panels = panelsOf(server, peers);
    const labels = panels.flatMap(({ lines }) => lines.map(({ label }) => label)).join();
    if (labels !== this.#drawn) {
      this.#drawn = labels;
      this.#charts.forEach((chart) => chart.destroy());
      this.#charts = panels.map((panel) => this.#draw(panel));
    }
    this.#charts.forEach((chart, i) => chart.setData(aligned(panels[i].lines), false));
    this.#applyZoom();
  }

  /** @param {string} button one of the zoom buttons */
  step(button) {
    this.zoomTo(stepped(button, this.#shown(), this.#whole));
  }

  #shown() {
    const [min, max] = [Number(setting("from")), Number(setting("to"))];
    return min && max > min ? { min, max } : this.#whole;
  }

  /** @param {{ min: number, max: number } | undefined} range */
  zoomTo(range) {
    changeSettings({ from: !!range && Math.floor(range.min), to: !!range && Math.ceil(range.max) });
    this.#applyZoom();
  }

  #applyZoom() {
    const shown = this.#shown();
    for (const chart of this.#charts) chart.setScale("x", shown);
    this.box.dataset.from = dateAndTime(shown.min);
    this.box.dataset.to = dateAndTime(shown.max);
  }

  /** @param {ReturnType<typeof panelsOf>[0]} panel */
  #draw({ title, format, lines }) {
    const chart = drawChart(
      this.box,
      {
        title,
        height: 150,
        tzDate: (second) => uPlot.tzDate(new Date(second * 1000), "Etc/UTC"),
        scales: { y: FROM_ZERO },
        legend: { markers: { stroke: (_, series) => `var(--${lines[series - 1].tone})` } },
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
          ...lines.map(({ label, tone }) => ({
            label,
            stroke: ink(tone),
            width: tone.startsWith("peer") ? 1 : 1.5,
            points: { show: false, filter: lonelyPoints, fill: ink(tone), size: 4 },
            value: (/** @type {unknown} */ _, /** @type {Figure} */ value) => figure(value, format),
          })),
        ],
        hooks: { drawClear: [(chart) => this.#shade(chart)], setSelect: [(chart) => this.#zoomToSelection(chart)] },
      },
      aligned(lines),
    );
    zoomByTouch(chart, (range) => this.zoomTo(range));
    return chart;
  }

  /** @param {import("uplot")} chart */
  #zoomToSelection(chart) {
    const { left, width } = chart.select;
    if (width > 3) {
      const range = { min: chart.posToVal(left, "x"), max: chart.posToVal(left + width, "x") };
      this.#charts.forEach((each) => each.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false));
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
