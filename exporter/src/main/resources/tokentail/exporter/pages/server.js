// The view of one server, live or in a report.

import { fleetLink } from "./address.js";
import { chartBox } from "./chart.js";
import { element, find, onClick, patch, section, small } from "./dom.js";
import { amount, dateAndTime, epoch, whereabouts } from "./format.js";
import { incidentList } from "./incidents.js";
import { LinkedPlots } from "./plots.js";
import { table } from "./table.js";
import { zoomButtons } from "./zoom.js";

/** @type {Column<Start>[]} */
const START_COLUMNS = [
  { title: "Started (UTC)", cell: ({ time }) => [element("time", {}, dateAndTime(epoch(time)))] },
  { title: "Version", cell: ({ version, model }) => [version ?? "–", small(model)] },
  {
    title: "What changed",
    narrow: "wide",
    cell: ({ changes }) =>
      changes.map(({ name, from, to }) => element("div", { class: "warn" }, `${name}: ${from} → ${to}`)),
  },
  {
    title: "Settings",
    narrow: "wide",
    cell: ({ settings }) => [
      small(
        Object.entries(settings)
          .map(([name, value]) => `${name} ${amount(value)}`)
          .join(" · "),
      ),
    ],
  },
];

/** @type {LinkedPlots | undefined} */
let linkedPlots;
onClick("data-zoom", (button) => linkedPlots?.step(button));

/**
 * @param {Server} server
 * @param {Incident[]} incidents
 * @param {{ live: boolean, openUntil: number, lead: Child, causes: Child, peers: Peer[], more: Child[] }} options
 */
export function showServer(server, incidents, { live, openUntil, lead, causes, peers, more }) {
  const hasPlots = Object.keys(server.plots).length > 2;
  patch(find("main"), [
    element(
      "article",
      { "data-key": server.id },
      element("p", {}, element("a", { href: fleetLink() }, "← All servers")),
      element(
        "h2",
        { id: "name" },
        server.server,
        " ",
        small([server.model, server.engine, whereabouts(server)].filter(Boolean).join(" · ")),
      ),
      lead,
      causes,
      incidentList(incidents, { live, ofOneServer: true }),
      section(
        "load",
        live ? "Its last hours of work" : "Load",
        hasPlots ? "drag to zoom; incidents are shaded" : "its log gives no figure to plot",
        hasPlots && zoomButtons(),
        hasPlots && chartBox("plots"),
      ),
      ...more,
      server.starts.length > 0 && section("starts", "Starts", "", table(START_COLUMNS, server.starts)),
    ),
  ]);
  if (hasPlots) {
    if (linkedPlots?.box !== find("#plots")) linkedPlots = new LinkedPlots(find("#plots"));
    linkedPlots.show(server, peers, incidents, openUntil);
  }
}
