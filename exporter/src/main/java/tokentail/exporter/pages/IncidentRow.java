package tokentail.exporter.pages;

import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.detect.Finding;
import tokentail.exporter.detect.Incident;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.labels.Labels;

/**
 * An incident as the live page and a report show it.
 *
 * @param serverId the {@link ServerName#id} of its server
 * @param end null while it is open
 */
public record IncidentRow(
    String id,
    String serverId,
    String host,
    String server,
    Map<String, String> labels,
    IncidentKind kind,
    @Nullable String worker,
    @Nullable String reason,
    @Nullable String detail,
    Instant start,
    @Nullable Instant end,
    String file,
    long offset,
    String summary,
    Map<String, Double> figures) {
  public static IncidentRow of(Labels source, Incident incident) {
    ServerName name = ServerName.of(source);
    Finding finding = incident.finding();
    return new IncidentRow(
        incident.idOn(source),
        name.id(),
        name.host(),
        name.server(),
        name.labels(),
        incident.kind(),
        incident.worker(),
        incident.reason(),
        incident.detail(),
        Instant.ofEpochMilli(finding.onset().timeMillis()),
        incident.endMillis() == null ? null : Instant.ofEpochMilli(incident.endMillis()),
        finding.onset().file(),
        finding.onset().offset(),
        finding.summary(),
        new TreeMap<>(finding.figures()));
  }
}
