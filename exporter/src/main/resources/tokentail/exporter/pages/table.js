import { element } from "./dom.js";
import { naturalOrder } from "./format.js";

/**
 * A table. With an order, the headings of columns that have a key are buttons with the attribute `sorter`.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {{ order?: Order, sorter?: string, key?: (row: Row) => string }} options
 */
export function table(columns, rows, { order, sorter = "data-sort", key } = {}) {
  const classOf = (/** @type {Column<Row>} */ column) =>
    [column.number && "number", column.narrow].filter(Boolean).join(" ");
  const headings = columns.map((column) =>
    element(
      "th",
      {
        class: classOf(column),
        "aria-sort": order && order.key === column.key && (order.descending ? "descending" : "ascending"),
      },
      order && column.key ? element("button", { [sorter]: column.key }, column.title) : column.title,
    ),
  );
  const body = rows.map((row) =>
    element(
      "tr",
      { "data-key": key?.(row) },
      ...columns.map((column) =>
        element("td", { class: classOf(column), "data-title": column.title }, ...column.cell(row)),
      ),
    ),
  );
  return element("table", {}, element("thead", {}, element("tr", {}, ...headings)), element("tbody", {}, ...body));
}

/**
 * The order after a click on a heading. Figures start with the highest, and a second click turns it round.
 * @template Row
 * @param {Order} order
 * @param {string} key
 * @param {Column<Row>[]} columns
 * @returns {Order}
 */
export function nextOrder(order, key, columns) {
  return {
    key,
    descending: order.key === key ? !order.descending : !!columns.find((column) => column.key === key)?.number,
  };
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Order} order
 * @param {(row: Row, key: string) => string | Figure} valueOf
 */
export function sorted(rows, order, valueOf) {
  return rows.toSorted((left, right) => {
    const [a, b] = [left, right].map((row) => valueOf(row, order.key));
    const sign =
      typeof a === "string" || typeof b === "string" ? naturalOrder(`${a ?? ""}`, `${b ?? ""}`) : (a ?? -1) - (b ?? -1);
    return order.descending ? -sign : sign;
  });
}
