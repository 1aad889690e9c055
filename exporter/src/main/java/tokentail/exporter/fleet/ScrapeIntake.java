package tokentail.exporter.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.InFlight;
import tokentail.events.Preemption;
import tokentail.events.Scrape;
import tokentail.exporter.detect.Moment;
import tokentail.exporter.detect.Place;
import tokentail.exporter.labels.Labels;

/**
 * Takes the readings of one server's own metrics. They give its counts and latencies. They give its
 * load too, unless its log has batch lines, which say more.
 */
final class ScrapeIntake {
  /** When a log has gone on for so long with no reading, its own counts are used again. */
  private static final long GONE_MILLIS = Duration.ofMinutes(3).toMillis();

  private static final long LONGEST_GAP_MILLIS = 15_000;

  private boolean countsRequests;

  /** Whether the log has counted what the next reading holds. */
  private boolean countedByLog;

  /** The time of the reading that was left out for that, which has an event for each worker. */
  private long skippedMillis;

  private boolean withLog;
  private long logReadAtMillis;

  /** For how long the log has gone on since the last reading. */
  private long logAloneMillis;

  /** Whether the readings count the requests that end well, so that the log's must not be. */
  boolean countsRequests() {
    return countsRequests;
  }

  void sawLog(TrackedServer server, long readAtMillis) {
    // A gap in the log's events may be one in which the agent was down, so little of it counts.
    logAloneMillis += Math.max(0, Math.min(LONGEST_GAP_MILLIS, readAtMillis - logReadAtMillis));
    logReadAtMillis = readAtMillis;
    if (withLog && logAloneMillis > GONE_MILLIS && server.tokenBasis() == TokenBasis.SCRAPES) {
      server.countTokensFrom(TokenBasis.LOGGED_REQUESTS);
      countsRequests = false;
      countedByLog = true;
    }
  }

  /** Counts a reading, and returns the lines that a log would have had for it. */
  List<Body> take(
      Scrape scrape, EventCounter counter, SeriesLabels target, Place place, Moment moment) {
    ModelSeries series = target.series();
    logAloneMillis = 0;
    withLog = scrape.withLog();
    skippedMillis = countedByLog ? place.timeMillis() : skippedMillis;
    counter.server().countTokensFrom(TokenBasis.SCRAPES);
    // llama.cpp's metrics count no requests. The engine decides, and not the reading, since SGLang
    // has no counter until its first request has ended.

    countsRequests = EngineKind.of(target.event().engine()) != EngineKind.LLAMACPP;
    if (place.timeMillis() != skippedMillis) {
      count(scrape, counter, target);
      series.detector().scraped(scrape, place, series.subject(), moment);
    }
    countedByLog = false;
    DecodeBatch load = scrape.load();
    if (load.runningRequests() == null) {
      return List.of();
    }
    if (scrape.withLog() && series.lastBatchMillis() != 0) {
      Optional.ofNullable(
              series
                  .workers()
                  .get(Labels.of("worker", series.workerCalled(target.event().worker()))))
          .ifPresent(
              worker ->
                  worker
                      .stalls()
                      .standsStill(requireNonNull(load.runningRequests()) > 0 && !scrape.moved()));
      return List.of();
    }
    List<Body> lines = new ArrayList<>(List.of(load));
    if (scrape.moved() && load.runningRequests() > 0 && !load.showsProgress(EngineKind.TIMED)) {
      lines.add(new InFlight(load.runningRequests(), true));
    }
    if (!scrape.withLog() && requireNonNullElse(scrape.preemptions(), 0L) > 0) {
      lines.add(new Preemption(requireNonNull(scrape.preemptions())));
    }
    return lines;
  }

  /** A log tells of failures itself, and of more than the engines count. */
  private void count(Scrape scrape, EventCounter counter, SeriesLabels target) {
    long ok = requireNonNullElse(scrape.requests(), 0L);
    long failed = scrape.withLog() ? 0 : requireNonNullElse(scrape.failedRequests(), 0L);
    counter.countTokens(
        TokenBasis.SCRAPES,
        target,
        scrape.completionTokens(),
        scrape.promptTokens(),
        scrape.cachedTokens());
    if (countsRequests) {
      target
          .series()
          .counters()
          .requests(Counters.FROM_LOG)
          .add(ok, failed, scrape, target::admitsHistogram);
      counter.server().count(target, Tallied.REQUESTS, (double) (ok + failed));
      counter.server().count(target, Tallied.FAILED_REQUESTS, (double) failed);
    }
  }
}
