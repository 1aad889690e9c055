// Why things happened, and what to change: live or in a report.

import { element, section, small } from "./dom.js";
import { about, counted, percent, serverLink } from "./format.js";
import { table } from "./table.js";

/** @type {Column<Advice>[]} */
const ADVICE_COLUMNS = [
  {
    title: "Server",
    cell: (advice) => [
      ...serverLink(advice),
      small(advice.also_on.length > 0 && `and ${counted(advice.also_on.length, "other replica")}`),
    ],
  },
  { title: "What its log shows", narrow: "wide", cell: ({ summary }) => [summary] },
  { title: "Share of its work", number: true, cell: (advice) => [percent(advice.busy_share)] },
  {
    title: "What to change",
    narrow: "wide",
    cell: ({ change, gain }) => [change, small(gain && `Likely gain: ${gain}`)],
  },
];

/** @param {Advice[]} advice */
export const adviceSection = (advice) =>
  advice.length > 0 &&
  section(
    "advice",
    "Advice",
    "the most valuable first",
    table(ADVICE_COLUMNS, advice, { key: ({ id, kind }) => `${id} ${kind}` }),
  );

/** @param {Group} group */
const costOf = ({ requests_affected: requests, lost_tokens: tokens }) =>
  [requests && `about ${about(requests)} requests affected`, tokens && `about ${about(tokens)} tokens lost`]
    .filter(Boolean)
    .join("; ");

/** @param {Group[]} groups */
export const groupsSection = (groups) =>
  groups.length > 0 &&
  section(
    "groups",
    "Likely causes",
    "these are coincidences, not proof",
    ...groups.map((group) => element("p", { class: "finding" }, group.summary, " ", small(costOf(group)))),
  );
