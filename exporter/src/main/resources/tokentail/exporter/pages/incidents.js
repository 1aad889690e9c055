import { element, section, small } from "./dom.js";
import { about, badge, dateAndTime, duration, epoch, figure, serverLink } from "./format.js";
import { table } from "./table.js";

/** @param {Incident} incident */
export const sentence = ({ worker, summary }) => (worker ? `${worker}: ${summary}` : summary);

/** @type {(incident: Incident, live: boolean) => string} */
function lasted({ start, end, seconds }, live) {
  if (end) return duration(epoch(end) - epoch(start));
  if (live) return "open";
  return seconds == null ? "not known" : `${duration(seconds)}, until its log ends`;
}

/**
 * @param {Incident[]} incidents
 * @param {{ live: boolean, ofOneServer?: boolean }} options
 */
export function incidentList(incidents, { live, ofOneServer }) {
  /** @type {(Column<Incident> | false)[]} */
  const columns = [
    { title: "Kind", cell: ({ kind }) => [badge(kind)] },
    !ofOneServer && { title: "Server", cell: (incident) => serverLink({ ...incident, id: incident.server_id }) },
    {
      title: "What happened",
      narrow: "wide",
      cell: (incident) => [
        sentence(incident),
        small(incident.line ? `${incident.file}:${incident.line}` : `${incident.file}, byte ${incident.offset}`),
      ],
    },
    { title: "Since (UTC)", cell: ({ start }) => [element("time", {}, dateAndTime(epoch(start)))] },
    { title: "Lasted", cell: (incident) => [lasted(incident, live)] },
    !live && { title: "Requests", number: true, cell: (incident) => [figure(incident.requests_affected, about)] },
    !live && { title: "Tokens lost", number: true, cell: (incident) => [figure(incident.lost_tokens, about)] },
  ];
  return (
    incidents.length > 0 &&
    section(
      "incidents",
      live ? "Recent incidents" : "Incidents",
      live ? "latest first" : "requests affected and tokens lost are estimates",
      table(
        columns.filter((column) => !!column),
        incidents,
        { key: ({ id, kind, worker, start }) => [id, kind, worker, start].join(" ") },
      ),
    )
  );
}
