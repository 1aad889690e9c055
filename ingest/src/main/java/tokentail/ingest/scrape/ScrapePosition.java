package tokentail.ingest.scrape;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.source.StoredFormat;

/**
 * What is stored for a scraped server, so that its counts go on exactly after a restart.
 *
 * @param page the last that gave events
 * @param readMillis when that was read
 * @param down what was last reported of it, if it has not answered since
 * @param run names the run of a pod's container
 */
record ScrapePosition(
    String server,
    String file,
    Map<String, String> labels,
    boolean withLog,
    @Nullable MetricsPage page,
    long readMillis,
    ScrapedServer.@Nullable Down down,
    boolean asleep,
    @Nullable String run) {
  static final StoredFormat<ScrapePosition> FORMAT =
      StoredFormat.of("scrape", ScrapePosition.class);
}
