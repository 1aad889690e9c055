import { element, small } from "./dom.js";
import { amount } from "./format.js";

/** What came of each path or file. @type {Column<PathStatus>[]} */
export const PATH_COLUMNS = [
  { title: "Path", narrow: "wide", cell: ({ path, host }) => [path, small(host)] },
  { title: "Files", number: true, cell: ({ files }) => [amount(files)] },
  { title: "Lines read", number: true, cell: (path) => [amount(path.lines_read)] },
  { title: "Recognised", number: true, cell: (path) => [amount(path.lines_recognised)] },
  {
    title: "Why not more",
    narrow: "wide",
    cell: ({ reason, cure }) => [reason && element("span", { class: "warn" }, reason), small(cure)],
  },
];
