package tokentail.exporter.fleet;

import java.time.Duration;
import tokentail.exporter.detect.Objectives;

/**
 * What shapes the fleet's series, live and in a replay.
 *
 * @param idleAfter the least quiet after which a server is idle or stalled
 * @param forgetAfter how long a source with no event keeps its series
 * @param maxSeries the budget for the series of HTTP paths, requests and benchmarks
 */
public record ExportSettings(
    Duration idleAfter,
    Duration forgetAfter,
    int maxServers,
    int maxSeries,
    Objectives objectives) {
  /** Enough for 20,000 servers with request histograms, and little enough for a 512 MiB heap. */
  public static final int DEFAULT_MAX_SERIES = 3_000_000;
}
