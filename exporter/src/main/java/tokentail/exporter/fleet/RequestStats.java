package tokentail.exporter.fleet;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import tokentail.events.Request;
import tokentail.events.Scrape;
import tokentail.exporter.detect.RequestSpeed;

/** The outcomes and histograms of the requests with one label set. */
public final class RequestStats {
  /** Counts are per bucket, not cumulative. */
  public static final class Histogram {
    private long[] counts = {};
    private double sum;

    private Histogram() {}

    public long countIn(int bucket) {
      return counts[bucket];
    }

    public double sum() {
      return sum;
    }
  }

  private static final int COUNT_AND_SUM = 2;

  private long ok;
  private long failed;

  /** By metric name. A histogram exists once a request has given its value. */
  private final Map<String, Histogram> histograms = new TreeMap<>();

  RequestStats() {}

  /** {@code room} is asked before a histogram of so many series is made. */
  void add(Request request, IntPredicate room) {
    if (request.failed()) {
      failed++;
    } else {
      ok++;
    }
    observe(RequestHistogram.TTFT, request.ttftSeconds(), room);
    observe(RequestHistogram.DURATION, request.durationSeconds(), room);
    observe(RequestHistogram.QUEUE, request.queueSeconds(), room);
    observe(RequestHistogram.TIME_PER_TOKEN, secondsPerToken(request), room);
    observe(RequestHistogram.PROMPT_TOKENS, request.promptTokens(), room);
    observe(RequestHistogram.COMPLETION_TOKENS, request.completionTokens(), room);
  }

  private static @Nullable Double secondsPerToken(Request request) {
    Double speed = RequestSpeed.ofDecoding(request);
    return speed == null ? null : 1 / speed;
  }

  /**
   * An engine's bucket goes into ours that holds its upper bound, so that no request seems quicker
   * than it was.
   */
  void add(long moreOk, long moreFailed, Scrape scrape, IntPredicate room) {
    ok += moreOk;
    failed += moreFailed;
    for (Scrape.Latency latency : Scrape.Latency.values()) {
      RequestHistogram kind =
          switch (latency) {
            case TTFT -> RequestHistogram.TTFT;
            case DURATION -> RequestHistogram.DURATION;
            case QUEUE -> RequestHistogram.QUEUE;
            case TPOT -> RequestHistogram.TIME_PER_TOKEN;
          };
      List<Scrape.Bucket> buckets = scrape.bucketsOf(latency);
      Histogram histogram = buckets.isEmpty() ? null : histogram(kind, room);
      if (histogram != null) {
        buckets.forEach(
            bucket -> histogram.counts[kind.bucketOf(bucket.upTo())] += bucket.requests());
        histogram.sum += scrape.secondsOf(latency);
      }
    }
  }

  private void observe(RequestHistogram kind, @Nullable Number value, IntPredicate room) {
    Histogram histogram = value == null ? null : histogram(kind, room);
    if (value != null && histogram != null) {
      histogram.counts[kind.bucketOf(value.doubleValue())]++;
      histogram.sum += value.doubleValue();
    }
  }

  /** Null if it would be new, and there is no room for it. */
  private @Nullable Histogram histogram(RequestHistogram kind, IntPredicate room) {
    Histogram histogram = histograms.get(kind.storedName);
    if (histogram == null && room.test(kind.buckets() + COUNT_AND_SUM)) {
      histogram = new Histogram();
      histogram.counts = new long[kind.buckets()];
      histograms.put(kind.storedName, histogram);
    }
    return histogram;
  }

  int histogramSeries() {
    return histograms.values().stream().mapToInt(each -> each.counts.length + COUNT_AND_SUM).sum();
  }

  public @Nullable Histogram histogram(RequestHistogram kind) {
    return histograms.get(kind.storedName);
  }

  public long ok() {
    return ok;
  }

  public long failed() {
    return failed;
  }

  /** A copy with the same series, and their values unless {@code zeroed}. */
  RequestStats copy(boolean zeroed) {
    RequestStats copy = new RequestStats();
    copy.ok = zeroed ? 0 : ok;
    copy.failed = zeroed ? 0 : failed;
    histograms.forEach(
        (name, histogram) -> {
          Histogram twin = new Histogram();
          twin.counts = zeroed ? new long[histogram.counts.length] : histogram.counts.clone();
          twin.sum = zeroed ? 0 : histogram.sum;
          copy.histograms.put(name, twin);
        });
    return copy;
  }
}
