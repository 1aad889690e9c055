// Ways to zoom that need no mouse: buttons, and a finger drawn across a plot.

import { element } from "./dom.js";

/** @typedef {{ min: number, max: number }} TimeRange */

const LEAST_SECONDS = 10;
const LEAST_DRAG_PIXELS = 20;

/** Each button's title, by how much it widens the range, and by what share of it it moves. @type {Record<string, [string, number, number]>} */
const STEPS = {
  "+": ["Zoom in", 0.5, 0],
  "−": ["Zoom out", 2, 0],
  "←": ["Earlier", 1, -0.5],
  "→": ["Later", 1, 0.5],
  All: ["Show all", Infinity, 0],
};

export const zoomButtons = () =>
  element(
    "p",
    { class: "zoom" },
    ...Object.entries(STEPS).map(([text, [title]]) =>
      element("button", { "data-zoom": text, title, "aria-label": title }, text),
    ),
  );

/** The range after a button, or undefined for the whole. @type {(button: string, shown: TimeRange, whole: TimeRange) => TimeRange | undefined} */
export function stepped(button, shown, whole) {
  const [, factor, shift] = STEPS[button];
  const span = Math.max(LEAST_SECONDS, (shown.max - shown.min) * factor);
  if (span >= whole.max - whole.min) return undefined;
  const middle = (shown.min + shown.max) / 2 + shift * span;
  const min = Math.max(whole.min, Math.min(whole.max - span, middle - span / 2));
  return { min, max: min + span };
}

/** @type {(chart: import("uplot"), zoom: (range: TimeRange) => void) => void} */
export function zoomByTouch(chart, zoom) {
  let start = 0;
  const place = (/** @type {PointerEvent} */ event) => event.clientX - chart.over.getBoundingClientRect().left;
  chart.over.addEventListener("pointerdown", (event) => (start = place(event)));
  chart.over.addEventListener("pointerup", (event) => {
    const ends = [start, place(event)];
    if (event.pointerType === "mouse" || Math.abs(ends[1] - ends[0]) < LEAST_DRAG_PIXELS) return;
    zoom({ min: chart.posToVal(Math.min(...ends), "x"), max: chart.posToVal(Math.max(...ends), "x") });
  });
}
