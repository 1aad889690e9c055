package tokentail.exporter.detect;

import com.fasterxml.jackson.annotation.JsonFormat;

/**
 * What a worker did in one window: its load, and the speed that it reached under that load.
 *
 * @param speed of its best lines, in the measure's unit
 * @param total steps a second, summed over the running requests
 * @param context of one request: tokens, or under 1 a share of the cache, or 0 if not known
 * @param prefill prompt tokens for each generated token
 * @param graphsOff 1 if the steps ran without CUDA graphs, and otherwise 0
 * @param passes prefill batches for each step
 * @param noise how far the speed may be off by chance, as a logarithm. It is 0 in what release
 *     0.2.0 learnt, which lacks the graphs, the passes and the sustained speed too
 * @param sustained the mean speed over the whole window, which is what a client measures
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
    float acceptLength,
    float graphsOff,
    float passes,
    float noise,
    float sustained) {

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

  /** It is 1 if the two cannot be compared. */
  double contextRatio(Work other) {
    boolean sameUnit = context > 0 && other.context > 0 && (context < 1) == (other.context < 1);
    return sameUnit ? other.context / context : 1;
  }

  Work fasterBy(double factor) {
    return new Work(
        measure,
        endMillis,
        (float) (speed * factor),
        running,
        total,
        context,
        prefill,
        acceptLength,
        graphsOff,
        passes,
        noise,
        (float) (sustained * factor));
  }

  /**
   * The same speed, as if fewer requests had been running while each step read as many prompt
   * tokens.
   */
  Work withAtMostRunning(double most) {
    return running <= most
        ? this
        : new Work(
            measure,
            endMillis,
            speed,
            (float) most,
            total,
            context,
            (float) (prefill * running / most),
            acceptLength,
            graphsOff,
            passes,
            noise,
            sustained);
  }

  /** A speed in this work's measure, as tokens a second. */
  public double tokensPerSecond(double inMeasure) {
    return inMeasure * acceptLength;
  }
}
