// How much more a server could take, beside the other servers of its model.

import { FROM_ZERO, axis, chartBox, drawChart, ink, valueAxis } from "./chart.js";
import { element, find, section } from "./dom.js";
import { figure, percent, serverLink } from "./format.js";
import { table } from "./table.js";

const MOST_PEERS = 30;

/** @type {(server: ReportedServer, all: ReportedServer[]) => ReportedServer[]} */
export const peersOf = (server, all) =>
  all.filter((other) => other !== server && server.model && other.model === server.model);

/** @type {Column<ReportedServer>[]} */
const SHARE_COLUMNS = [
  { title: "Replica", narrow: "wide", cell: serverLink },
  { title: "Share of the model's tokens", number: true, cell: (server) => [figure(server.share_of_model, percent)] },
  { title: "Most running", number: true, cell: ({ peak }) => [figure(peak.running)] },
];

/** @type {(server: ReportedServer, all: ReportedServer[]) => Child} */
export function capacitySection(server, all) {
  const peers = peersOf(server, all);
  const replicas = [
    server,
    ...peers.toSorted((a, b) => (b.share_of_model ?? 0) - (a.share_of_model ?? 0)).slice(0, MOST_PEERS),
  ];
  return (
    (!!server.capacity || peers.length > 0) &&
    section(
      "capacity",
      "Capacity",
      "times when it was slow are left out",
      server.capacity && element("p", {}, server.capacity.summary),
      server.capacity && chartBox("curve"),
      peers.length > 0 && table(SHARE_COLUMNS, replicas),
    )
  );
}

/** Call once the section is on the page. @type {(server: ReportedServer, all: ReportedServer[]) => void} */
export function drawCapacity(server, all) {
  if (!server.capacity) return;
  const peers = peersOf(server, all)
    .filter(({ capacity }) => capacity)
    .slice(0, MOST_PEERS);
  const curves = [...peers, server].map(({ capacity }) => capacity?.loads ?? []);
  drawChart(
    find("#curve"),
    {
      title: `Tokens/s for each request, by requests running${peers.length ? "; its peers are grey" : ""}`,
      height: 240,
      scales: { x: { ...FROM_ZERO, time: false }, y: FROM_ZERO },
      axes: [axis({}), valueAxis()],
      legend: { show: false },
      cursor: { show: false },
      series: [
        {},
        ...peers.map(() => ({ stroke: ink("grey"), width: 1, points: { show: true, size: 3 } })),
        { stroke: ink("calm"), width: 2, points: { show: true, size: 6 } },
      ],
    },
    uPlot.join(curves.map((loads) => [loads.map(({ running }) => running), loads.map(({ speed }) => speed)])),
  );
}
