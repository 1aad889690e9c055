import { drawing } from "./dom.js";
import { amount } from "./format.js";

/**
 * Throughput from zero to its peak, newest at the right. Unknown values leave a gap.
 * @param {(number | null)[]} samples
 * @param {number} capacity how many samples fill the width
 * @param {string} tone
 */
export function sparkline(samples, capacity, tone) {
  const peak = Math.max(0, ...samples.map(Number));
  const x = (/** @type {number} */ index) => (((capacity - samples.length + index) * 180) / (capacity - 1)).toFixed(1);
  let line = "";
  let area = "";
  samples.forEach((sample, index) => {
    if (sample == null) return;
    const point = `${x(index)},${(31 - (29 * sample) / (peak || 1)).toFixed(1)}`;
    const first = samples[index - 1] == null;
    line += `${first ? `M${point}` : ""}L${point}`;
    area += `${first ? `M${x(index)},32` : ""}L${point}${samples[index + 1] == null ? "V32Z" : ""}`;
  });
  return drawing(
    "svg",
    { class: `spark ${tone}`, viewBox: "0 0 180 32", role: "img" },
    drawing("title", {}, `Peak: ${amount(peak)} tokens/s`),
    drawing("path", { class: "area", d: area }),
    drawing("path", { class: "line", d: line }),
  );
}
