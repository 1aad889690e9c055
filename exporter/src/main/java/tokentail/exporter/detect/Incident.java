package tokentail.exporter.detect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.labels.Labels;

/**
 * A finding, from its verdict to its end. The finding stays as it was at the verdict.
 *
 * @param id null until it opens, and in state that release 0.2.0 saved
 * @param worker null if it concerns the whole server, or the server has one worker
 * @param reason of a crash
 * @param detail of a crash, if more is known
 * @param endMillis null while it is open
 */
public record Incident(
    @Nullable String id,
    IncidentKind kind,
    @Nullable String worker,
    @Nullable String reason,
    @Nullable String detail,
    Finding finding,
    @Nullable Long endMillis) {
  /** The figure of a crash that says how long the server had hung before it. */
  static final String HUNG_SECONDS = "hung_seconds";

  /** When the process died, which for a crash that ended a hang is after the onset. */
  long crashMillis() {
    return finding.onset().timeMillis()
        + (long) (1000 * finding.figures().getOrDefault(HUNG_SECONDS, 0.0));
  }

  /**
   * The id follows from the server and the first sign, so it is the same live, in a replay and in a
   * report.
   */
  public String idOn(Labels server) {
    if (id != null) {
      return id;
    }
    String key =
        server
            + " "
            + kind
            + " "
            + worker
            + " "
            + finding.onset().timeMillis()
            + " "
            + finding.onset().offset();
    return HexFormat.of()
        .toHexDigits(UUID.nameUUIDFromBytes(key.getBytes(UTF_8)).getMostSignificantBits());
  }

  /**
   * The same incident with its id fixed, so that it keeps it if its server moves to another host.
   */
  Incident identifiedOn(Labels server) {
    return new Incident(idOn(server), kind, worker, reason, detail, finding, endMillis);
  }

  /**
   * Ranks incidents of one kind: by the speed lost, the share of requests hit, or the requests held
   * up.
   */
  public double severity() {
    Map<String, Double> figures = finding.figures();
    if (figures.containsKey("ratio")) {
      return 1 - figures.get("ratio");
    }
    return figures.containsKey("requests_affected")
        ? figures.get("requests_affected") / figures.getOrDefault("requests", 1.0)
        : figures.getOrDefault("running", 0.0) + figures.getOrDefault("queued", 0.0);
  }

  public Incident endedAt(long millis) {
    return new Incident(
        id, kind, worker, reason, detail, finding, Math.max(millis, finding.onset().timeMillis()));
  }

  public Incident withoutEnd() {
    return new Incident(id, kind, worker, reason, detail, finding, null);
  }
}
