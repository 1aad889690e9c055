package tokentail.exporter;

import java.time.Duration;
import tokentail.exporter.incidents.Objectives;

/**
 * What shapes the fleet's series, live and in a replay.
 *
 * @param idleAfter the least quiet after which a server is idle or stalled
 * @param forgetAfter how long a source with no event keeps its series
 */
public record ExportSettings(
    Duration idleAfter, Duration forgetAfter, int maxServers, Objectives objectives) {
  /** With the default thresholds for every server. */
  public ExportSettings(Duration idleAfter, Duration forgetAfter, int maxServers) {
    this(idleAfter, forgetAfter, maxServers, Objectives.NONE);
  }
}
