package tokentail.exporter.detect;

import com.fasterxml.jackson.annotation.JsonFormat;

/**
 * What a worker did in one window: its load, and the speed that it reached under that load.
 *
 * @param speed of its best lines, in the measure's unit
 * @param total steps a second, summed over the running requests. Only release 0.2.0, and what it
 *     stored, go by this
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

  /** It is 1 if the two cannot be compared. */
  public double contextRatio(Work other) {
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
