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
  private static final double SECONDS = 20;

  /** Three of vLLM's lines. */
  private static final double TIMER_SECONDS = 30;

  /** Prompts are credited in lumps, so their rate takes longer to show. */
  private static final double PROMPTS_SECONDS = 40;

  /**
   * A line tells little of its load if the running requests changed by more than a third during it.
   */
  private static final double MOST_UNSTEADINESS = 0.3;

  /**
   * How much a speed varies by chance, as a logarithm: with no prefill, with some, and on a timer.
   */
  private static final double CLEAN_NOISE = 0.05;

  private static final double PREFILL_NOISE = 0.1;
  private static final double TIMER_NOISE = 0.12;
  private static final double PROMPTS_NOISE = 0.12;

  /**
   * With fewer steps a second, a timer's lines show the lumps in which prompts are read, and no
   * speed.
   */
  private static final double LEAST_TIMER_SPEED = 0.5;

  private static final double QUANTILE = 0.8;
  private static final int MOST_POINTS = 16;

  /**
   * With this many prompt tokens to a generated one, decoding only fills the gaps between prompts.
   */
  private static final double MOSTLY_PROMPTS = 40;

  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  private record Point(
      float speed,
      float running,
      float context,
      float prefill,
      float unsteadiness,
      float graphsOff,
      float passes) {}

  /** Every {@code stride}th interval, since some engines print a line for each step. */
  private final List<Point> points = new ArrayList<>();

  private int stride = 1;
  private int measured;
  private int withPrompts;
  private boolean broken;
  private boolean mayIncludeIdleness;
  private @Nullable Place first;
  private long endMillis;
  private double seconds;
  private double requestSeconds;
  private double contextSeconds;
  private double generatedTokens;
  private double promptTokens;
  private double totalSum;
  private double acceptLengthSum;
  private double admitted;
  private double cachedTokens;
  private double preempted;
  private double jump;
  private double jumpSeconds;

  public void add(Interval interval) {
    broken |= !interval.unbroken();
    mayIncludeIdleness |= interval.mayIncludeIdleness();
    first = first == null ? interval.line() : first;
    endMillis = interval.line().timeMillis();
    seconds += interval.seconds();
    requestSeconds += interval.running() * interval.seconds();
    contextSeconds += interval.context() * interval.seconds();
    generatedTokens += interval.tokensPerSecond() * interval.seconds();
    promptTokens += interval.promptTokens();
    withPrompts += interval.promptTokens() > 0 ? 1 : 0;
    admitted += interval.admitted();
    cachedTokens += interval.cachedTokens();
    preempted += interval.preempted();
    // Stamps are often whole seconds, so two lines can have the same one.
    double length = Math.max(0.5, interval.seconds());
    if (interval.rise() > jump) {
      jump = interval.rise();
      jumpSeconds = interval.seconds() + 1;
    }
    if (interval.tokensPerSecond() > 0 && !interval.mayIncludeIdleness()) {
      double total = interval.tokensPerSecond() / interval.acceptLength();
      double speed = total / interval.running();
      totalSum += total;
      acceptLengthSum += interval.acceptLength();
      measure(
          new Point(
              bounded(speed),
              bounded(interval.running()),
              bounded(interval.context() * interval.running() / interval.runningAtEnd()),
              bounded(interval.promptTokens() / Math.max(1, interval.tokensPerSecond() * length)),
              bounded(interval.unsteadiness()),
              interval.graphsOff() ? 1 : 0,
              bounded(interval.prefillPasses() / (speed * length))));
    }
  }

  public void add(TimedRequest answer, Place line) {
    first = first == null ? line : first;
    endMillis = line.timeMillis();
    seconds += answer.busySeconds();
    requestSeconds += answer.seconds();
    generatedTokens += answer.tokens();
    promptTokens += answer.promptTokens();
    measure(
        new Point(
            bounded(answer.speedTps()),
            1,
            bounded(answer.promptTokens() + answer.tokens() / 2),
            0,
            0,
            0,
            0));
  }

  private void measure(Point point) {
    if (measured++ % stride == 0) {
      points.add(point);
    }
    if (points.size() > MOST_POINTS) {
      for (int i = points.size() - 2; i > 0; i -= 2) {
        points.remove(i);
      }
      stride *= 2;
    }
  }

  /** A slow server's lines are fewer, so its windows are longer. */
  public boolean isFull(EngineKind engine) {
    double least =
        promptTokens > MOSTLY_PROMPTS * generatedTokens
            ? PROMPTS_SECONDS
            : isTimed(engine) ? TIMER_SECONDS : SECONDS;
    return seconds >= least * (measured >= 3 ? 1 : measured >= 2 ? 2 : 4);
  }

  private static boolean isTimed(EngineKind engine) {
    return engine.batchLines() == EngineKind.BatchLines.ON_A_TIMER;
  }

  public boolean isEmpty() {
    return first == null;
  }

  Stretch stretch(Work work) {
    return new Stretch(
        work,
        requireNonNull(first),
        new Traffic(
            seconds,
            requestSeconds / seconds,
            admitted / seconds,
            promptTokens / seconds,
            generatedTokens / work.acceptLength() / seconds,
            jump,
            jumpSeconds,
            cachedTokens / seconds,
            preempted));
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
              1,
              0,
              0,
              bounded(PROMPTS_NOISE),
              bounded(promptTokens / seconds));
    }
    if (measured < 2) {
      return null;
    }
    List<Point> steady =
        points.stream().filter(point -> point.unsteadiness() <= MOST_UNSTEADINESS).toList();
    Point best = best(steady.size() < 2 ? points : steady).get(0);
    boolean timed = isTimed(engine);
    if (timed && best.speed() < LEAST_TIMER_SPEED) {
      return null;
    }
    // vLLM credits a prompt when its prefill ends, not in the lines that it slowed down.
    double ownPrefill = timed ? prefill : best.prefill();
    double noise =
        ownPrefill + best.passes() == 0 ? CLEAN_NOISE : timed ? TIMER_NOISE : PREFILL_NOISE;
    double acceptLength = acceptLengthSum / measured;
    return new Work(
        Work.Measure.STEPS,
        endMillis,
        best.speed(),
        best.running(),
        bounded(totalSum / measured),
        bounded(best.context() / best.running()),
        bounded(ownPrefill),
        bounded(acceptLength),
        best.graphsOff(),
        best.passes(),
        bounded(noise + best.unsteadiness() / 2),
        sustained(acceptLength, best.speed()));
  }

  /**
   * The lines' mean speed. If they may include idle time the mean is too low, so the best line's
   * speed stands in for it.
   */
  private float sustained(double acceptLength, float best) {
    return mayIncludeIdleness || requestSeconds == 0
        ? best
        : bounded(generatedTokens / acceptLength / requestSeconds);
  }

  /**
   * The work of requests. How many ran at once is their time over the time that the server was
   * busy.
   */
  public Work ofRequests() {
    List<Point> best = best(points);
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
        1,
        0,
        0,
        bounded(PREFILL_NOISE),
        sustained(1, best.get(0).speed()));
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
        bounded(acceptLength),
        0,
        0,
        bounded(PREFILL_NOISE),
        bounded(steps / requestSeconds));
  }

  /** Slowest first. */
  private static List<Point> best(List<Point> points) {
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
