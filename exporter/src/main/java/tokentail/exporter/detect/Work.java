package tokentail.exporter.detect;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.util.Map;
import tokentail.events.text.Words;

/**
 * What a worker did in one window: its load, and the speed that it reached under that load.
 *
 * @param speed in the measure's unit
 * @param total steps a second, summed over the running requests
 * @param context of one request: tokens, or under 1 a share of the cache, or 0 if not known
 * @param prefill prompt tokens for each generated token
 */
@JsonFormat(shape = JsonFormat.Shape.ARRAY) // Saved by position: add components only at the end.
public record Work(
    Measure measure,
    long endMillis,
    float speed,
    float running,
    float total,
    float context,
    float prefill,
    float acceptLength) {
  /** What a speed counts. Only work of one measure is compared. */
  public enum Measure {
    /** Decode steps a second. Each gives every running request {@code acceptLength} tokens. */
    STEPS,
    /** Prompt tokens a second, for a worker that does little else. */
    PROMPTS,
    /** A request's own tokens a second, for a server that logs only requests. */
    REQUESTS
  }

  /** The ways in which work can be heavier: more requests, more prefill and longer contexts. */
  public static final int BURDENS = 3;

  /** Contexts and prefill vary by this much from window to window under the same traffic. */
  private static final double SAME_WORK = 1.3;

  /** Attention and prefill are each only a part of a step's time: about a third, at the margin. */
  private static final double SHARE_OF_A_STEP = 0.35;

  /**
   * Near its ceiling, a worker's speed for each request falls steeply while its total throughput
   * barely rises. With this exponent, a total that is a fifth higher explains a speed that is half
   * as high.
   */
  private static final double TOTAL_POWER = 4;

  /** The speed that a worker which did this work should reach on other work, at the least. */
  double speedFor(Work other) {
    double heavier =
        beyondSame(contextRatio(other)) * beyondSame((other.prefill + 1) / (prefill + 1));
    // A speculative step gives several tokens, and may take as much longer.
    double longerSteps = beyondSame(other.acceptLength / acceptLength);
    return speed / (Math.pow(heavier, SHARE_OF_A_STEP) * longerSteps * excusedByLoad(other));
  }

  /**
   * More requests make each slower, but never lower the total. Requests also pile up when a server
   * slows down, so they are an excuse only as far as the total has risen. Servers that log only
   * requests often run them on a CPU, where the total does not rise at all.
   */
  private double excusedByLoad(Work other) {
    double moreRequests = Math.max(1, other.running / running);
    return measure == Measure.REQUESTS
        ? moreRequests
        : Math.min(moreRequests, Math.pow(Math.max(1, other.total / total), TOTAL_POWER));
  }

  /** 0 for the same load, and 0.7 for twice the requests. */
  public double distanceTo(Work other) {
    double work = atLeastOne(contextRatio(other)) * atLeastOne((other.prefill + 1) / (prefill + 1));
    return Math.log(atLeastOne(other.running / running) * Math.sqrt(work));
  }

  /**
   * Whether the two speeds can be set side by side. Contexts may differ most, as they matter least.
   */
  public boolean isLike(Work other) {
    return measure == other.measure
        && atLeastOne(other.running / running) <= SAME_WORK
        && atLeastOne((other.prefill + 1) / (prefill + 1)) <= SAME_WORK
        && atLeastOne(contextRatio(other)) <= SAME_WORK * SAME_WORK;
  }

  /**
   * How much heavier other work is, in each way, as the logarithm of the most by which that can
   * divide the speed. Lighter is negative.
   */
  public double[] burdensOf(Work other) {
    return new double[] {
      Math.log(other.running / running),
      Math.log((other.prefill + 1) / (prefill + 1)),
      Math.log(contextRatio(other)) * SHARE_OF_A_STEP
    };
  }

  private static double atLeastOne(double ratio) {
    return ratio < 1 ? 1 / ratio : ratio;
  }

  private double contextRatio(Work other) {
    boolean sameUnit = context > 0 && other.context > 0 && (context < 1) == (other.context < 1);
    return sameUnit ? other.context / context : 1;
  }

  private static double beyondSame(double ratio) {
    return Math.max(1, ratio / SAME_WORK);
  }

  Work withSpeed(double other) {
    return new Work(
        measure, endMillis, (float) other, running, total, context, prefill, acceptLength);
  }

  /** A speed in this work's measure, as tokens a second. */
  public double tokensPerSecond(double inMeasure) {
    return inMeasure * acceptLength;
  }

  /** Such as "25 tokens/s a request since 15:45 UTC, where 68 is usual for this load". */
  Finding against(double expected, Place onset, String whoseSpeed) {
    double got = tokensPerSecond(speed);
    double due = tokensPerSecond(expected);
    String unit = measure == Measure.PROMPTS ? "prompt tokens/s" : "tokens/s a request";
    return new Finding(
        onset,
        "%s %s since %s, where %s %s"
            .formatted(
                Words.amount(got),
                unit,
                Words.time(onset.timeMillis()),
                Words.amount(due),
                whoseSpeed),
        Map.of("speed_tps", got, "expected_tps", due, "ratio", got / due));
  }
}
