package tokentail.exporter.metrics;

import java.util.Map;
import java.util.TreeMap;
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

  private long ok;
  private long failed;

  /** By metric name. A histogram exists once a request has given its value. */
  private final Map<String, Histogram> histograms = new TreeMap<>();

  void add(Request request) {
    if (request.failed()) {
      failed++;
    } else {
      ok++;
    }
    observe(Metric.REQUEST_TTFT, request.ttftSeconds());
    observe(Metric.REQUEST_DURATION, request.durationSeconds());
    observe(Metric.REQUEST_QUEUE, request.queueSeconds());
    observe(Metric.REQUEST_TIME_PER_TOKEN, secondsPerToken(request));
    observe(Metric.REQUEST_PROMPT_TOKENS, request.promptTokens());
    observe(Metric.REQUEST_COMPLETION_TOKENS, request.completionTokens());
  }

  private static @Nullable Double secondsPerToken(Request request) {
    Double speed = RequestSpeed.ofDecoding(request);
    return speed == null ? null : 1 / speed;
  }

  private void observe(Metric metric, @Nullable Number value) {
    if (value != null) {
      Histogram histogram = histograms.computeIfAbsent(metric.text(), unused -> new Histogram());
      if (histogram.counts.length == 0) {
        histogram.counts = new long[metric.buckets().labels().size()];
      }
      histogram.counts[metric.buckets().indexOf(value.doubleValue())]++;
      histogram.sum += value.doubleValue();
    }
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
