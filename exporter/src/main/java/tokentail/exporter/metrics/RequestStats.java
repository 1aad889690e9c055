package tokentail.exporter.metrics;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import tokentail.events.Request;
import tokentail.exporter.incidents.RequestSpeed;

/** The outcomes and histograms of the requests with one label set. */
final class RequestStats {
  /** Counts are per bucket, not cumulative. */
  private static final class Histogram {
    private long[] counts = {};
    private double sum;
  }

  private static final int COUNT_AND_SUM = 2;

  private long ok;
  private long failed;

  /** By metric name. A histogram exists once a request has given its value. */
  private final Map<String, Histogram> histograms = new TreeMap<>();

  /** {@code room} is asked before a histogram of so many series is made. */
  void add(Request request, IntPredicate room) {
    if (request.failed()) {
      failed++;
    } else {
      ok++;
    }
    observe(Metric.REQUEST_TTFT, request.ttftSeconds(), room);
    observe(Metric.REQUEST_DURATION, request.durationSeconds(), room);
    observe(Metric.REQUEST_QUEUE, request.queueSeconds(), room);
    observe(Metric.REQUEST_TIME_PER_TOKEN, secondsPerToken(request), room);
    observe(Metric.REQUEST_PROMPT_TOKENS, request.promptTokens(), room);
    observe(Metric.REQUEST_COMPLETION_TOKENS, request.completionTokens(), room);
  }

  private static @Nullable Double secondsPerToken(Request request) {
    Double speed = RequestSpeed.ofDecoding(request);
    return speed == null ? null : 1 / speed;
  }

  private void observe(Metric metric, @Nullable Number value, IntPredicate room) {
    if (value == null) {
      return;
    }
    Histogram histogram = histograms.get(metric.text());
    if (histogram == null) {
      int buckets = metric.buckets().labels().size();
      if (!room.test(buckets + COUNT_AND_SUM)) {
        return;
      }
      histogram = new Histogram();
      histogram.counts = new long[buckets];
      histograms.put(metric.text(), histogram);
    }
    histogram.counts[metric.buckets().indexOf(value.doubleValue())]++;
    histogram.sum += value.doubleValue();
  }

  int histogramSeries() {
    return histograms.values().stream().mapToInt(each -> each.counts.length + COUNT_AND_SUM).sum();
  }

  long ok() {
    return ok;
  }

  long failed() {
    return failed;
  }

  void writeHistogram(Metric metric, Labels labels, SampleSink sink) {
    Histogram histogram = histograms.get(metric.text());
    if (histogram == null) {
      return;
    }
    long count = 0;
    for (int i = 0; i < histogram.counts.length; i++) {
      count += histogram.counts[i];
      sink.sample(
          metric.bucketName(), labels.with(metric.buckets().labels().get(i)), (double) count);
    }
    sink.sample(metric.text() + "_count", labels, (double) count);
    sink.sample(metric.text() + "_sum", labels, histogram.sum);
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
