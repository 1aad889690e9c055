package tokentail.exporter.fleet;

import java.util.Arrays;
import java.util.stream.DoubleStream;

/**
 * The histograms of requests. Their bounds are OpenTelemetry's for generative AI, with higher ones
 * for the minutes that a long prompt can take. Saved state holds counts by name and position, so a
 * change of either needs a migration in {@link FleetCodec}.
 */
@SuppressWarnings("ImmutableEnumChecker") // Nothing changes the bounds.
public enum RequestHistogram {
  TTFT(
      "llm_request_ttft_seconds",
      0.001,
      0.005,
      0.01,
      0.02,
      0.04,
      0.06,
      0.08,
      0.1,
      0.25,
      0.5,
      0.75,
      1,
      2.5,
      5,
      7.5,
      10,
      20,
      40,
      80,
      160,
      320,
      640,
      1280,
      2560),
  DURATION("llm_request_duration_seconds", geometric(0.01, 2, 19)),
  QUEUE("llm_request_queue_seconds", geometric(0.01, 2, 19)),
  TIME_PER_TOKEN(
      "llm_request_time_per_output_token_seconds",
      0.01,
      0.025,
      0.05,
      0.075,
      0.1,
      0.15,
      0.2,
      0.3,
      0.4,
      0.5,
      0.75,
      1,
      2.5),
  PROMPT_TOKENS("llm_request_prompt_tokens", geometric(1, 4, 14)),
  COMPLETION_TOKENS("llm_request_completion_tokens", geometric(1, 4, 14));

  final String storedName;
  private final double[] bounds;

  RequestHistogram(String storedName, double... bounds) {
    this.storedName = storedName;
    this.bounds = bounds;
  }

  private static double[] geometric(double first, double factor, int count) {
    return DoubleStream.iterate(first, bound -> bound * factor).limit(count).toArray();
  }

  /** The upper bound of each bucket but the last, which has none. */
  public DoubleStream bounds() {
    return Arrays.stream(bounds);
  }

  int buckets() {
    return bounds.length + 1;
  }

  int bucketOf(double value) {
    int found = Arrays.binarySearch(bounds, value);
    return found < 0 ? -found - 1 : found;
  }
}
