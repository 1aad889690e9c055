// The page of a report. Its data is in the page itself.

import { changeSettings, followAddress, orderSetting, orderText, setting, shownId } from "./address.js";
import { adviceSection, groupsSection } from "./advice.js";
import { capacitySection, drawCapacity, peersOf } from "./capacity.js";
import { element, find, onClick, patch, section, small } from "./dom.js";
import { amount, badge, dateAndTime, epoch, figure, percent, serverLink, severityOf } from "./format.js";
import { controlIncidents, incidentList } from "./incidents.js";
import { latencyTable } from "./latency.js";
import { usageSection } from "./models.js";
import { PATH_COLUMNS } from "./paths.js";
import { drawSweeps, resultsSection } from "./results.js";
import { showServer } from "./server.js";
import { nextOrder, sorted, table } from "./table.js";
import { timeline } from "./timeline.js";

const ROWS_AT_FIRST = 250;
const PEERS_PLOTTED = 7;

/** @type {Findings} */
const findings = JSON.parse(find("#data").textContent ?? "");

/** @type {Map<string, Incident[]>} */
const incidentsById = new Map(findings.servers.map(({ id }) => [id, []]));
findings.incidents.forEach((incident) => incidentsById.get(incident.server_id)?.push(incident));

/** Ranks servers by their worst kind of incident, and then by the time spent in incidents. @param {Incident[]} incidents */
const harmOf = (incidents) =>
  1e9 * incidents.reduce((worst, { kind }) => Math.max(worst, 2 + severityOf(kind)), 0) +
  incidents.reduce((sum, { seconds }) => sum + (seconds ?? 0), 0);

/** @type {Record<string, (server: ReportedServer) => string | Figure>} */
const VALUES = {
  server: ({ server }) => server,
  model: ({ model }) => model,
  incidents: ({ incidents }) => incidents,
  worst: ({ id }) => harmOf(incidentsById.get(id) ?? []),
  requests: ({ requests }) => requests,
  tokens: (server) => server.generated_tokens,
  share: (server) => server.share_of_model,
};

/** @type {Column<ReportedServer>[]} */
const SERVER_COLUMNS = [
  { title: "Server", key: "server", cell: serverLink },
  { title: "Model", key: "model", cell: ({ model, engine }) => [model ?? "–", small(engine)] },
  { title: "Summary", narrow: "wide", cell: ({ summary }) => [summary] },
  { title: "Incidents", key: "incidents", number: true, cell: ({ incidents }) => [amount(incidents)] },
  { title: "Requests", key: "requests", number: true, cell: ({ requests }) => [figure(requests)] },
  { title: "Tokens", key: "tokens", number: true, cell: (server) => [figure(server.generated_tokens)] },
  {
    title: "Share of its model",
    key: "share",
    number: true,
    cell: (server) => [figure(server.share_of_model, percent)],
  },
];

const serverOrder = () => orderSetting("sort", { key: "worst", descending: true });
const mostRows = () => Number(setting("rows")) || ROWS_AT_FIRST;

function fleetSections() {
  const [order, rowLimit] = [serverOrder(), mostRows()];
  const servers = sorted(findings.servers, order, (server, key) => VALUES[key]?.(server)).slice(0, rowLimit);
  const files = findings.files.toSorted((a, b) => Number(!a.problem) - Number(!b.problem));
  return [
    groupsSection(findings.groups.slice(0, rowLimit)),
    servers.length > 0 && timeline(servers, incidentsById),
    incidentList(findings.incidents, { live: false, most: rowLimit }),
    adviceSection(findings.advice.slice(0, rowLimit)),
    servers.length > 0 &&
      section("servers", "Servers", "", table(SERVER_COLUMNS, servers, { order, key: ({ id }) => id })),
    usageSection(findings.models, rowLimit),
    resultsSection(findings.results.slice(0, rowLimit)),
    files.length > 0 && section("paths", "Files", "", table(PATH_COLUMNS, files.slice(0, rowLimit))),
    Math.max(
      findings.servers.length,
      findings.incidents.length,
      findings.results.length,
      findings.advice.length,
      findings.models.flatMap(({ days }) => days).length,
      files.length,
    ) > rowLimit &&
      element(
        "p",
        { class: "more" },
        `Each list shows ${amount(rowLimit)} rows at most. `,
        element("button", { "data-more": "" }, "Show more"),
      ),
  ];
}

/** @type {(server: ReportedServer, only: boolean) => void} */
function showReported(server, only) {
  const incidents = incidentsById.get(server.id) ?? [];
  const advice = findings.advice.filter(
    (each) => each.id === server.id || (each.model === server.model && each.also_on.includes(server.server)),
  );
  showServer(server, incidents, {
    peers: peersOf(server, findings.servers).slice(0, PEERS_PLOTTED),
    causes: groupsSection(findings.groups.filter((group) => incidents.some(({ id }) => group.incidents.includes(id)))),
    live: false,
    openUntil: epoch(server.last),
    lead: element("p", { id: "summary" }, "Last seen ", badge(server.state), ` ${server.summary}.`),
    more: [
      adviceSection(advice),
      server.latency &&
        section(
          "latency",
          "Latency",
          "exact, over the requests that succeeded",
          latencyTable(server.latency, server.engine),
        ),
      capacitySection(server, findings.servers),
      only && usageSection(findings.models, mostRows()),
    ],
  });
  if (find("#curve:empty")) drawCapacity(server, findings.servers);
}

function showReport() {
  const named = findings.servers.find(({ id }) => id === shownId());
  const only =
    findings.servers.length === 1 &&
    findings.files.length <= 1 &&
    !findings.files[0]?.problem &&
    !findings.results.length
      ? findings.servers[0]
      : undefined;
  const server = named ?? only;
  document.body.classList.toggle("only", !!only);
  if (server) showReported(server, !!only);
  else patch(find("main"), fleetSections());
  drawSweeps();
}

document.title = `tokentail: ${findings.verdict}`;
document.body.append(
  element(
    "header",
    {},
    element("h1", {}, element("a", { href: "#" }, "tokentail report")),
    findings.from &&
      findings.to &&
      element("p", { id: "totals" }, `${dateAndTime(epoch(findings.from))} to ${dateAndTime(epoch(findings.to))} UTC`),
  ),
  element("p", { id: "verdict" }, findings.verdict),
  element("main", {}),
);
onClick("data-sort", (key) => {
  changeSettings({ sort: orderText(nextOrder(serverOrder(), key, SERVER_COLUMNS)) });
  showReport();
});
onClick("data-more", () => {
  changeSettings({ rows: 4 * mostRows() });
  showReport();
});
controlIncidents(false, showReport);
followAddress(showReport);
