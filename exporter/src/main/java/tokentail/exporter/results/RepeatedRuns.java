package tokentail.exporter.results;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs that repeat one another. Runs of one kind may not: a tool need not write its concurrency,
 * and one data set's name can stand for prompts of any length.
 */
public record RepeatedRuns(RunKind kind, List<Run> runs) {
  /** Mean prompts that differ by more than this factor are of two workloads. */
  public static final double SAME_PROMPTS = 1.35;

  /** Likewise for the requests in flight, where no load is given. */
  public static final double SAME_LOAD = 1.5;

  /**
   * Parts the runs of one kind. If there are several parts, the workload of each says what sets it
   * apart.
   */
  public static List<RepeatedRuns> among(RunKind kind, List<Run> runs) {
    List<RepeatedRuns> parts =
        new RepeatedRuns(kind, runs).split("in~", Run::promptLength, SAME_PROMPTS);
    return kind.hasLoad()
        ? parts
        : parts.stream()
            .flatMap(part -> part.split("load~", Run::inFlight, SAME_LOAD).stream())
            .toList();
  }

  /**
   * Cuts at each gap in a figure that is wider than a factor. A run that lacks the figure joins the
   * first part.
   */
  private List<RepeatedRuns> split(
      String label, Function<Run, @Nullable Double> figure, double factor) {
    NavigableMap<Double, List<Run>> byLeast = new TreeMap<>();
    double last = 0;
    for (double value : runs.stream().map(figure).filter(Objects::nonNull).sorted().toList()) {
      if (byLeast.isEmpty() || value > factor * last) {
        byLeast.put(value, new ArrayList<>());
      }
      last = value;
    }
    if (byLeast.size() < 2) {
      return List.of(this);
    }
    for (Run run : runs) {
      requireNonNull(byLeast.floorEntry(requireNonNullElse(figure.apply(run), byLeast.firstKey())))
          .getValue()
          .add(run);
    }
    String rest = requireNonNullElse(kind.get("workload"), "").replaceAll(label + "\\d+ ?", "");
    return byLeast.entrySet().stream()
        .map(
            part ->
                new RepeatedRuns(
                    kind.with(
                        "workload",
                        (rest.strip() + " " + label + Math.round(part.getKey())).strip()),
                    part.getValue()))
        .toList();
  }

  /** The median of a figure over the runs that have it. */
  public @Nullable Double median(Function<Run, @Nullable Double> figure) {
    return LikeRuns.median(runs, figure);
  }
}
