package tokentail.exporter.detect;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;

/**
 * Gathers intervals until they can be summed up as {@link Work}. Prefill and pauses only ever push
 * a line's speed down, whereas a fault lowers even the best lines. So a window's speed is that of
 * its best fifth.
 */
public final class Window {
  /** Four of vLLM's lines. A slow server's lines are fewer, and each says more. */
  private static final double SECONDS = 40;

  private static final double QUANTILE = 0.8;
  private static final int MOST_POINTS = 16;

  /**
   * With this many prompt tokens to a generated one, decoding only fills the gaps between prompts.
   */
  private static final double MOSTLY_PROMPTS = 40;

  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  private record Point(float speed, float running, float context, float prefill) {}

  /** Every {@code stride}th interval, since some engines print a line for each step. */
  private final List<Point> points = new ArrayList<>();

  private int stride = 1;
  private int measured;
  private int withPrompts;
  private boolean broken;
  private @Nullable Place first;
  private long endMillis;
  private double seconds;
  private double requestSeconds;
  private double contextSeconds;
  private double generatedTokens;
  private double promptTokens;
  private double totalSum;
  private double acceptLengthSum;

  public void add(Interval interval) {
    broken |= !interval.unbroken();
    first = first == null ? interval.line() : first;
    endMillis = interval.line().timeMillis();
    seconds += interval.seconds();
    requestSeconds += interval.running() * interval.seconds();
    contextSeconds += interval.context() * interval.seconds();
    generatedTokens += interval.tokensPerSecond() * interval.seconds();
    promptTokens += interval.promptTokens();
    withPrompts += interval.promptTokens() > 0 ? 1 : 0;
    if (interval.tokensPerSecond() > 0 && !interval.mayIncludeIdleness()) {
      double total = interval.tokensPerSecond() / interval.acceptLength();
      // Stamps are often whole seconds, so two lines can have the same one.
      double generated =
          Math.max(1, interval.tokensPerSecond() * Math.max(0.5, interval.seconds()));
      totalSum += total;
      acceptLengthSum += interval.acceptLength();
      measure(
          total / interval.running(),
          interval.running(),
          interval.context(),
          interval.promptTokens() / generated);
    }
  }

  public void add(TimedRequest answer, Place line) {
    first = first == null ? line : first;
    endMillis = line.timeMillis();
    seconds += answer.busySeconds();
    requestSeconds += answer.seconds();
    generatedTokens += answer.tokens();
    promptTokens += answer.promptTokens();
    measure(answer.speedTps(), 1, answer.promptTokens() + answer.tokens() / 2, 0);
  }

  private void measure(double speed, double running, double context, double prefill) {
    if (measured++ % stride == 0) {
      points.add(new Point(bounded(speed), bounded(running), bounded(context), bounded(prefill)));
    }
    if (points.size() > MOST_POINTS) {
      for (int i = points.size() - 2; i > 0; i -= 2) {
        points.remove(i);
      }
      stride *= 2;
    }
  }

  public boolean isFull() {
    return seconds >= SECONDS * (measured >= 4 ? 1 : measured >= 2 ? 1.5 : 2.5);
  }

  public boolean isEmpty() {
    return first == null;
  }

  Place first() {
    return requireNonNull(first);
  }

  /** The work of batch lines, or null if they do not tell the worker's speed. */
  public @Nullable Work ofBatches(EngineKind engine) {
    double prefill = promptTokens / Math.max(1, generatedTokens);
    if (prefill > MOSTLY_PROMPTS) {
      // Prompts are credited in lumps, so one alone gives no rate.
      return broken || withPrompts < 2
          ? null
          : new Work(
              Work.Measure.PROMPTS,
              endMillis,
              bounded(promptTokens / seconds),
              1,
              1,
              bounded(contextSeconds / requestSeconds),
              0,
              1);
    }
    if (measured < 2) {
      return null;
    }
    List<Point> best = best();
    double running = mean(best, Point::running);
    // vLLM credits a prompt when its prefill ends, not in the lines that it slowed down.
    boolean creditsLate = engine.batchLines() == EngineKind.BatchLines.ON_A_TIMER;
    return new Work(
        Work.Measure.STEPS,
        endMillis,
        best.get(0).speed(),
        bounded(running),
        bounded(totalSum / measured),
        bounded(mean(best, Point::context) / running),
        bounded(creditsLate ? prefill : mean(best, Point::prefill)),
        bounded(acceptLengthSum / measured));
  }

  /**
   * The work of requests. How many ran at once is their time over the time that the server was
   * busy.
   */
  public Work ofRequests() {
    List<Point> best = best();
    double running = Math.max(1, requestSeconds / seconds);
    // A request's speed leaves out its own prefill, but not that of the requests beside it.
    double prefill = Math.min(1, running - 1) * promptTokens / generatedTokens;
    return new Work(
        Work.Measure.REQUESTS,
        endMillis,
        best.get(0).speed(),
        bounded(running),
        bounded(generatedTokens / seconds),
        bounded(mean(best, Point::context)),
        bounded(prefill),
        1);
  }

  /**
   * The work of all the batch lines and not only the best, so with the time that prefill took from
   * decoding. Null if the worker may have been idle for a part of it.
   */
  public @Nullable Work ofWholeTime() {
    if (broken || measured < 2 || generatedTokens == 0 || requestSeconds < 2 * seconds) {
      return null;
    }
    double acceptLength = acceptLengthSum / measured;
    double steps = generatedTokens / acceptLength;
    return new Work(
        Work.Measure.STEPS,
        endMillis,
        bounded(steps / requestSeconds),
        bounded(requestSeconds / seconds),
        bounded(steps / seconds),
        bounded(contextSeconds / requestSeconds),
        bounded(promptTokens / generatedTokens),
        bounded(acceptLength));
  }

  /** Slowest first. */
  private List<Point> best() {
    List<Point> sorted = points.stream().sorted(Comparator.comparingDouble(Point::speed)).toList();
    return sorted.subList((int) (QUANTILE * sorted.size()), sorted.size());
  }

  private static double mean(List<Point> points, ToDoubleFunction<Point> figure) {
    return points.stream().mapToDouble(figure).average().orElseThrow();
  }

  /** So that an absurd figure in a log cannot make a later product infinite. */
  private static float bounded(double value) {
    return value == 0 ? 0 : (float) Math.max(1e-9, Math.min(value, 1e9));
  }
}
