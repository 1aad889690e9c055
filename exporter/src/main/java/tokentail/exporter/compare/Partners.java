package tokentail.exporter.compare;

import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.results.RepeatedRuns;
import tokentail.exporter.results.Run;

/**
 * Tells which runs of the other side did the same work as some repeats, by what was asked of them.
 */
final class Partners {
  private static final Pattern ROUNDED_PROMPT = Pattern.compile("\\bin~(\\d+)");

  /** Rounding to a power of two can put two like means this far apart. */
  private static final double SAME_ROUNDED = 2.01;

  /** In the choice among possible partners, a file of another name counts as this much distance. */
  private static final double OTHER_FILE = 0.2;

  private Partners() {}

  /** The nearest of the candidates that may be a partner, or null. */
  static @Nullable RepeatedRuns of(RepeatedRuns own, List<RepeatedRuns> candidates) {
    return candidates.stream()
        .filter(other -> hasLikePrompts(own, other) && hasLikeLoad(own, other))
        .min(Comparator.comparingDouble(other -> distance(own, other)))
        .orElse(null);
  }

  private static boolean hasLikePrompts(RepeatedRuns one, RepeatedRuns other) {
    return Math.abs(logRatio(one, other, Run::promptLength)) <= Math.log(RepeatedRuns.SAME_PROMPTS)
        && Math.abs(logRatio(roundedPrompt(one), roundedPrompt(other))) <= Math.log(SAME_ROUNDED);
  }

  /**
   * A slower server has fewer requests a second, or more in flight. Only another load moves both
   * the same way.
   */
  static boolean hasLikeLoad(RepeatedRuns one, RepeatedRuns other) {
    double inFlight = logRatio(one, other, Run::inFlight);
    double rate = logRatio(one, other, Run::requestsPerSecond);
    return one.kind().hasLoad()
        || inFlight * rate <= 0
        || Math.min(Math.abs(inFlight), Math.abs(rate)) <= Math.log(RepeatedRuns.SAME_LOAD);
  }

  private static double distance(RepeatedRuns one, RepeatedRuns other) {
    boolean sameFile = Objects.equals(one.runs().get(0).server(), other.runs().get(0).server());
    return Math.abs(logRatio(one, other, Run::promptLength))
        + Math.abs(logRatio(one, other, Run::answerLength))
        + (one.kind().hasLoad()
            ? 0
            : Math.min(
                Math.abs(logRatio(one, other, Run::inFlight)),
                2 * Math.abs(logRatio(one, other, Run::requestsPerSecond))))
        + (Objects.equals(one.kind().get("workload"), other.kind().get("workload"))
            ? 0
            : OTHER_FILE)
        + (sameFile ? 0 : OTHER_FILE);
  }

  private static @Nullable Double roundedPrompt(RepeatedRuns repeats) {
    Matcher length = ROUNDED_PROMPT.matcher(requireNonNullElse(repeats.kind().get("workload"), ""));
    return length.find() ? Double.valueOf(length.group(1)) : null;
  }

  private static double logRatio(
      RepeatedRuns one, RepeatedRuns other, Function<Run, @Nullable Double> figure) {
    return logRatio(one.median(figure), other.median(figure));
  }

  /** 0 if either is not known. */
  private static double logRatio(@Nullable Double one, @Nullable Double other) {
    return one == null || other == null || one <= 0 || other <= 0 ? 0 : Math.log(other / one);
  }
}
