package tokentail.exporter.metrics;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Histogram bounds: OpenTelemetry's for generative AI, with higher ones for the minutes that a long
 * prompt can take. Saved state holds counts by position, so a change needs a migration in {@link
 * FleetCodec}.
 */
final class Buckets {
  static final Buckets TTFT =
      new Buckets(
          0.001, 0.005, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10, 20,
          40, 80, 160, 320, 640, 1280, 2560);
  static final Buckets DURATION = geometric(0.01, 2, 19);
  static final Buckets TIME_PER_TOKEN =
      new Buckets(0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75, 1, 2.5);
  static final Buckets TOKENS = geometric(1, 4, 14);

  private final double[] bounds;
  private final List<Labels> labels;

  private Buckets(double... bounds) {
    this.bounds = bounds;
    // Spelled as OpenMetrics does, so that scraped and backfilled buckets are the same series.
    Stream<String> finite = Arrays.stream(bounds).mapToObj(Buckets::spell);
    labels = Stream.concat(finite, Stream.of("+Inf")).map(le -> Labels.of("le", le)).toList();
  }

  private static String spell(double bound) {
    String text = LabelText.number(bound);
    return text.contains(".") ? text : text + ".0";
  }

  private static Buckets geometric(double first, double factor, int count) {
    return new Buckets(DoubleStream.iterate(first, bound -> bound * factor).limit(count).toArray());
  }

  /** The {@code le} label of each bucket, the unbounded one last. */
  List<Labels> labels() {
    return labels;
  }

  int indexOf(double value) {
    int found = Arrays.binarySearch(bounds, value);
    return found < 0 ? -found - 1 : found;
  }
}
