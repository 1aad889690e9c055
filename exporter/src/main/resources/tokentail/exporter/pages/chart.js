// What all charts share: their colours, axes and width.

import { element } from "./dom.js";
import { amount } from "./format.js";

/** A colour of the style sheet, such as "calm". @param {string} name */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** The same, looked up at each drawing, so that a chart follows a change of theme. @param {string} name */
export const ink = (name) => () => colour(name);

/** The width of a printed page, in CSS pixels. */
const PRINTED_WIDTH = 680;

/** @type {Map<import("uplot"), HTMLElement>} */
const charts = new Map();

/** @param {boolean} printing */
function redrawAll(printing) {
  document.documentElement.classList.toggle("printing", printing);
  for (const [chart, box] of charts) {
    chart.batch(() => chart.setSize({ width: printing ? PRINTED_WIDTH : box.clientWidth, height: chart.height }));
  }
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () =>
  redrawAll(document.documentElement.classList.contains("printing")),
);
addEventListener("beforeprint", () => redrawAll(true));
addEventListener("afterprint", () => redrawAll(false));

/** The place for a chart, which a refresh leaves alone. @param {string} id */
export const chartBox = (id) => element("div", { id, class: "chart", "data-own": "" });

/**
 * @param {import("uplot").Axis} more
 * @returns {import("uplot").Axis}
 */
export const axis = (more) => ({
  stroke: ink("faint"),
  grid: { stroke: ink("rule"), width: 1 },
  ticks: { show: false },
  ...more,
});

/** @param {(n: number) => string} format */
export const valueAxis = (format = amount) =>
  axis({ size: 56, values: (_, ticks) => ticks.map((tick) => (tick == null ? "" : format(tick))) });

/** From zero, so that a fall is as large as it looks. @type {import("uplot").Scale} */
export const FROM_ZERO = { range: (_, __, most) => [0, 1.08 * most || 1] };

/**
 * Draws a chart that keeps the width of its box, and goes when its box does.
 * @param {HTMLElement} box
 * @param {Omit<import("uplot").Options, "width">} options
 * @param {import("uplot").AlignedData} data
 */
export function drawChart(box, options, data) {
  const chart = new uPlot({ ...options, width: box.clientWidth }, data, box);
  const observer = new ResizeObserver(() => {
    if (!box.isConnected) {
      observer.disconnect();
      charts.delete(chart);
      chart.destroy();
    } else if (box.clientWidth !== chart.width && !document.documentElement.classList.contains("printing")) {
      chart.setSize({ width: box.clientWidth, height: chart.height });
    }
  });
  observer.observe(box);
  charts.set(chart, box);
  return chart;
}
