package tokentail.ingest.scrape;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.events.text.Words;
import tokentail.ingest.pods.PodWatch;
import tokentail.ingest.source.LogSource;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.source.SourceReader;
import tokentail.ingest.source.StoredPositions;
import tokentail.ingest.tail.OpenLog;

/**
 * The engines' own metrics pages as a source. It also runs the watches of pods, which sources of
 * files share.
 */
public final class ScrapeSource implements LogSource {
  private final ScrapeTargets targets;
  private final List<PodWatch> pods;
  private long events;

  public ScrapeSource(
      List<ScrapeSpec> specs,
      List<PodWatch> pods,
      Supplier<List<OpenLog>> logs,
      SourceContext context) {
    targets = new ScrapeTargets(specs, logs, context);
    this.pods = pods;
  }

  /** A page can only be followed, so no agent that reads once shares one. */
  @Override
  public List<JsonNode> claim() {
    return List.of();
  }

  @Override
  public Set<String> sharedWith(List<JsonNode> otherClaim) {
    return Set.of();
  }

  @Override
  public SourceReader open(StoredPositions stored, Set<String> taken, Consumer<Observation> sink) {
    return new ScrapeReader(
        targets, pods, stored.take(ScrapePosition.FORMAT), sink.andThen(event -> events++));
  }

  /**
   * Scrapes for a time, or until {@code stop} is released, and stores nothing. Returns what came of
   * each address.
   */
  public List<PathStatus> watchFor(Duration length, CountDownLatch stop, Consumer<Observation> sink)
      throws InterruptedException {
    try (ScrapeReader reader = new ScrapeReader(targets, pods, Map.of(), sink)) {
      long end = System.nanoTime() + length.plusSeconds(1).toNanos();
      do {
        reader.read(() -> true);
      } while ((System.nanoTime() - end < 0 || !reader.hasCaughtUp())
          && !stop.await(100, TimeUnit.MILLISECONDS));
      return reader.status().paths();
    }
  }

  @Override
  public String total() {
    return Words.plainCount(events, "event") + " from metrics pages";
  }

  @Override
  public boolean isIncomplete() {
    return false;
  }
}
