// A sweep as throughput against latency, with a point for each load.

import { FROM_ZERO, axis, colour, drawChart, ink, valueAxis } from "./chart.js";
import { amount, seconds } from "./format.js";

/**
 * Without a latency, throughput is plotted against the load itself.
 * @param {HTMLElement} box
 * @param {Sweep} sweep
 */
export function drawSweep(box, { name, by, latency, knee, levels }) {
  const points = levels.map((level) => ({ ...level, x: level.seconds ?? level.load })).toSorted((a, b) => a.x - b.x);
  const load = by.replace("_", " ");
  /** @param {import("uplot")} chart */
  const label = (chart) => {
    const { ctx } = chart;
    ctx.save();
    ctx.textAlign = "center";
    ctx.textBaseline = "top";
    for (const point of points) {
      const [x, y] = [chart.valToPos(point.x, "x", true), chart.valToPos(point.throughput, "y", true)];
      ctx.fillStyle = ctx.strokeStyle = colour(point.load === knee ? "warn" : "text");
      ctx.fillText(amount(point.load), x, y + 10 * devicePixelRatio);
      if (point.load === knee) {
        ctx.fillText("knee", x, y + 24 * devicePixelRatio);
        ctx.beginPath();
        ctx.arc(x, y, 7 * devicePixelRatio, 0, 2 * Math.PI);
        ctx.stroke();
      }
    }
    ctx.restore();
  };
  drawChart(
    box,
    {
      title: `${name ? `${name}: ` : ""}tokens/s against ${latency ? `latency (${latency}), at each ${load}` : load}`,
      height: 220,
      scales: { x: { ...FROM_ZERO, time: false }, y: FROM_ZERO },
      axes: [axis({ space: 70, values: (_, ticks) => ticks.map(latency ? seconds : amount) }), valueAxis()],
      legend: { show: false },
      cursor: { show: false },
      series: [{}, { stroke: ink("calm"), width: 2, points: { show: true, size: 7, fill: ink("calm") } }],
      hooks: { draw: [label] },
    },
    [points.map(({ x }) => x), points.map(({ throughput }) => throughput)],
  );
}
