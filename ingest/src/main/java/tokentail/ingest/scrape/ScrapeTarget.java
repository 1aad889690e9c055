package tokentail.ingest.scrape;

import org.jspecify.annotations.Nullable;
import tokentail.events.Source;
import tokentail.ingest.pods.PodServer;
import tokentail.ingest.probe.ProbeTarget;

/**
 * A server whose metrics are read.
 *
 * @param source its log's, if that is read too
 * @param model the one that the user gave
 * @param logEvents how many events its log has given, or null if it has none
 */
record ScrapeTarget(
    Source source,
    @Nullable String model,
    ProbeTarget address,
    @Nullable Long logEvents,
    @Nullable PodServer pod) {
  /** Names it in the stored positions. */
  String key() {
    return source.server() + (source.labels().isEmpty() ? "" : source.labels());
  }
}
