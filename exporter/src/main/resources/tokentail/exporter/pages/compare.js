// The page of a comparison. Its data is in the page itself.

import { element, find, section } from "./dom.js";
import { table } from "./table.js";

/** @type {Comparison} */
const comparison = JSON.parse(find("#data").textContent ?? "");

/** @type {Record<string, string>} */
const VERDICT_TONES = { better: "good", worse: "warn", "too noisy to tell": "warn", "within noise": "faint" };

/** @type {Column<ComparedMeasure>[]} */
const MEASURE_COLUMNS = comparison.headings.map((title, i, all) => ({
  title,
  number: i > 0 && i < all.length - 1,
  narrow: i === 0 ? "wide" : undefined,
  cell: ({ cells, verdict, regression }) => [
    i < all.length - 1
      ? cells[i]
      : element("span", { class: `badge ${regression ? "bad" : VERDICT_TONES[verdict]}` }, cells[i]),
  ],
}));

/** @type {(id: string, side: string, names: string[]) => Child} */
const unpaired = (id, side, names) =>
  names.length > 0 &&
  section(id, `Only in ${side}`, "so not compared", element("ul", {}, ...names.map((name) => element("li", {}, name))));

document.title = `tokentail: ${comparison.verdict}`;
document.body.append(
  element(
    "header",
    {},
    element("h1", {}, "tokentail compare"),
    element("p", { id: "totals" }, `${comparison.base} against ${comparison.new}`),
  ),
  element("p", { id: "verdict" }, comparison.verdict),
  element(
    "main",
    {},
    ...comparison.pairs.map(({ name, notes, measures }, i) =>
      section(
        `pair-${i}`,
        name,
        "",
        element("p", {}, notes.join(" ")),
        table(
          MEASURE_COLUMNS,
          measures.map((measure, row) => ({ ...measure, cells: comparison.cells[i][row] })),
        ),
      ),
    ),
    unpaired("only-base", comparison.base, comparison.only_in_base),
    unpaired("only-new", comparison.new, comparison.only_in_new),
  ),
);
