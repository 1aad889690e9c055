package tokentail.exporter.incidents;

import org.jspecify.annotations.Nullable;

/**
 * A finding, from its verdict to its end. The finding stays as it was at the verdict.
 *
 * @param worker null if it concerns the whole server, or the server has one worker
 * @param reason of a crash
 * @param detail of a crash, if more is known
 * @param endMillis null while it is open
 */
public record Incident(
    IncidentKind kind,
    @Nullable String worker,
    @Nullable String reason,
    @Nullable String detail,
    Finding finding,
    @Nullable Long endMillis) {
  public Incident endedAt(long millis) {
    return new Incident(
        kind, worker, reason, detail, finding, Math.max(millis, finding.onset().timeMillis()));
  }
}
