package tokentail.exporter.prometheus;

import tokentail.exporter.labels.Labels;

/** Takes the samples of a metric. */
@FunctionalInterface
public interface SampleSink {
  /**
   * The name is the metric's, with {@code _bucket}, {@code _count} or {@code _sum} if it has any.
   */
  void sample(String name, Labels labels, double value);
}
