package tokentail.exporter.detect;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import tokentail.events.HttpRequest;
import tokentail.events.Request;
import tokentail.events.Scrape;
import tokentail.events.text.Words;

/** Judges a server by the outcomes of its requests. */
final class RequestWatch {
  /**
   * For so long after a server's own metrics gave latencies, those in its log are the same
   * requests' again.
   */
  private static final long SCRAPED_MILLIS = Duration.ofMinutes(5).toMillis();

  private long scrapedAtMillis;
  private final ShareWatch failed = new ShareWatch();
  private final ShareWatch failedPosts = new ShareWatch();
  private final FailureRun failedInARow = new FailureRun();
  private final FailureRun failedPostsInARow = new FailureRun();

  /** Of the last POST that failed. */
  private String failedPath = "";

  private final ShareWatch lateFirstToken = new ShareWatch();
  private final ShareWatch longQueueWait = new ShareWatch();

  Streak longQueueWait() {
    return longQueueWait.streak();
  }

  void request(Request request, Place place, Review review) {
    Objective objective = review.subject().objective();
    if (request.clientError()) {
      return;
    }
    add(failed, request.failed(), place, review);
    if (request.failed()) {
      failedInARow.failure(place, request.durationSeconds(), review.readAtMillis());
      report(review);
    } else {
      progress(review);
    }
    if (scrapedAtMillis != 0 && review.readAtMillis() - scrapedAtMillis < SCRAPED_MILLIS) {
      return;
    }
    if (request.ttftSeconds() != null) {
      add(lateFirstToken, request.ttftSeconds() > seconds(objective.maxTtft()), place, review);
    }
    if (request.queueSeconds() != null) {
      add(longQueueWait, request.queueSeconds() > seconds(objective.maxQueueWait()), place, review);
    }
  }

  /** Most servers log no requests by default, only access lines. Generation is always a POST. */
  void post(HttpRequest request, Place place, Review review) {
    boolean fails = request.status() / 100 == 5;
    add(failedPosts, fails, place, review);
    if (fails) {
      failedPath = request.path();
      failedPostsInARow.failure(place, request.durationSeconds(), review.readAtMillis());
      report(review);
    } else if (request.status() / 100 == 2
        && (request.isInference() || request.path().equals(failedPath))) {
      progress(review);
    }
  }

  /** Notes that the server has done some work, so not every request fails. */
  void progress(Review review) {
    if (!failedInARow.isEmpty() || !failedPostsInARow.isEmpty()) {
      failedInARow.reset();
      failedPostsInARow.reset();
      report(review);
    }
  }

  /** Judges the last failures of a log that has ended, as the next minutes would have. */
  void conclude(Review review) {
    long later =
        review.hostMillis() + Duration.ofMinutes(ShareWatch.MINUTES_IF_MOST_FAIL).toMillis();
    for (ShareWatch watch : List.of(failed, failedPosts)) {
      if (watch.streak().finding() == null) {
        advance(watch, watch.now(later), review);
      }
    }
  }

  void resetFailures(Review review) {
    failed.reset();
    failedPosts.reset();
    failedInARow.reset();
    failedPostsInARow.reset();
    report(review);
  }

  /**
   * A bucket counts as late only if all of it is past the limit. A log tells of failures itself.
   */
  void scraped(Scrape scrape, boolean down, Place place, Review review) {
    Objective objective = review.subject().objective();
    scrapedAtMillis = scrape.buckets().isEmpty() ? scrapedAtMillis : review.readAtMillis();
    scrape
        .bucketsOf(Scrape.Latency.TTFT)
        .forEach(
            bucket ->
                add(
                    lateFirstToken,
                    bucket.over() >= seconds(objective.maxTtft()),
                    bucket.requests(),
                    place,
                    review));
    scrape
        .bucketsOf(Scrape.Latency.QUEUE)
        .forEach(
            bucket ->
                add(
                    longQueueWait,
                    bucket.over() >= seconds(objective.maxQueueWait()),
                    bucket.requests(),
                    place,
                    review));
    if (!scrape.withLog() && !down) {
      add(failed, false, requireNonNullElse(scrape.requests(), 0L), place, review);
      add(failed, true, requireNonNullElse(scrape.failedRequests(), 0L), place, review);
    }
  }

  private void add(ShareWatch watch, boolean bad, Place place, Review review) {
    add(watch, bad, 1, place, review);
  }

  private void add(ShareWatch watch, boolean bad, long requests, Place place, Review review) {
    if (requests > 0) {
      advance(watch, place.timeMillis(), review);
      watch.add(bad, requests, place, review.readAtMillis());
    }
  }

  void review(Review review) {
    all().forEach(watch -> advance(watch, watch.now(review.hostMillis()), review));
    failedInARow.review(review.hostMillis());
    failedPostsInARow.review(review.hostMillis());
    report(review);
  }

  void reset() {
    all().forEach(ShareWatch::reset);
    failedInARow.reset();
    failedPostsInARow.reset();
  }

  private void advance(ShareWatch watch, long nowMillis, Review review) {
    while (endMinute(watch, nowMillis, review.subject().objective())) {
      report(review);
    }
  }

  private boolean endMinute(ShareWatch watch, long nowMillis, Objective objective) {
    if (watch.equals(lateFirstToken)) {
      return watch.endMinute(
          nowMillis,
          ShareWatch.Rule.LATE_FIRST_TOKEN,
          () ->
              "waited over "
                  + Words.duration(seconds(objective.maxTtft()))
                  + " for their first token");
    }
    if (watch.equals(longQueueWait)) {
      return watch.endMinute(
          nowMillis,
          ShareWatch.Rule.LONG_QUEUE_WAIT,
          () -> "queued for over " + Words.duration(seconds(objective.maxQueueWait())));
    }
    return watch.endMinute(nowMillis, ShareWatch.Rule.FAILED, () -> "failed");
  }

  private void report(Review review) {
    review.report(
        IncidentKind.FAILING,
        null,
        List.of(
            failed.streak(),
            failedPosts.streak(),
            failedInARow.streak(),
            failedPostsInARow.streak()));
    review.report(IncidentKind.HIGH_TTFT, null, List.of(lateFirstToken.streak()));
    review.reportOverload(null, List.of());
  }

  private List<ShareWatch> all() {
    return List.of(failed, failedPosts, lateFirstToken, longQueueWait);
  }

  private static double seconds(Duration duration) {
    return duration.toMillis() / 1000.0;
  }
}
