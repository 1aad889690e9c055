package tokentail.exporter.results;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The runs of one kind in one source, oldest first. */
public record LikeRuns(ResultSource source, RunKind kind, List<Run> runs) {
  /** Each measure that any run has, with the values of those that have it. */
  public static Map<Measure, List<Double>> values(List<Run> runs) {
    Map<Measure, List<Double>> values = new LinkedHashMap<>();
    for (Run run : runs) {
      run.figures()
          .forEach(
              (measure, value) ->
                  values.computeIfAbsent(measure, unused -> new ArrayList<>()).add(value));
    }
    return values;
  }

  /** The median of a figure over the runs that have it. */
  @Nullable Double median(Function<Run, @Nullable Double> figure) {
    return median(runs, figure);
  }

  static @Nullable Double median(List<Run> runs, Function<Run, @Nullable Double> figure) {
    List<Double> values = runs.stream().map(figure).filter(Objects::nonNull).toList();
    return values.isEmpty() ? null : median(values);
  }

  public static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
