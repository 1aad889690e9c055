package tokentail.exporter.results;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tokentail.events.text.Words;

/** Says which runs stand out from those like them. */
public final class OddRuns {
  private record Reading(RunKind kind, Run run, double value, boolean last) {}

  private OddRuns() {}

  /**
   * Tags are often variants that change little, so a run is held against those of all tags, and
   * then against its own tag's alone.
   */
  public static List<String> sentences(List<LikeRuns> kinds) {
    List<String> sentences = new ArrayList<>();
    Set<Run> told = Collections.newSetFromMap(new IdentityHashMap<>());
    kinds.stream()
        .collect(
            groupingBy(like -> like.kind().without(List.of("tag")), LinkedHashMap::new, toList()))
        .values()
        .forEach(
            variants -> {
              tell(variants, told, sentences);
              variants.forEach(like -> tell(List.of(like), told, sentences));
            });
    return sentences;
  }

  private static void tell(List<LikeRuns> kinds, Set<Run> told, List<String> sentences) {
    Map<Measure, List<Reading>> readings = new LinkedHashMap<>();
    for (LikeRuns like : kinds) {
      // A tag with one run may simply be a slower variant.
      for (int i = 0; like.runs().size() > 1 && i < like.runs().size(); i++) {
        Run run = like.runs().get(i);
        boolean last = i == like.runs().size() - 1;
        run.figures()
            .forEach(
                (measure, value) ->
                    readings
                        .computeIfAbsent(measure, unused -> new ArrayList<>())
                        .add(new Reading(like.kind(), run, value, last)));
      }
    }
    readings.forEach(
        (measure, all) -> {
          int index = Outliers.in(all.stream().map(Reading::value).toList());
          if (index >= 0
              && List.of("", "p50", "mean").contains(measure.statistic())
              && told.add(all.get(index).run())) {
            sentences.add(sentence(measure, all, index));
          }
        });
  }

  private static String sentence(Measure measure, List<Reading> all, int index) {
    Reading odd = all.get(index);
    DoubleSummaryStatistics others =
        IntStream.range(0, all.size())
            .filter(i -> i != index)
            .mapToDouble(i -> all.get(i).value())
            .summaryStatistics();
    boolean oneFile =
        all.stream().allMatch(other -> Objects.equals(other.run().server(), odd.run().server()));
    String which =
        Stream.of(
                oneFile ? null : odd.run().server(),
                odd.kind().without(List.of("model", "tool")).inWords())
            .filter(words -> words != null && !words.isEmpty())
            .collect(Collectors.joining(": "));
    String unit = measure.quantity().unit();
    return "%s run's %s of %s is an outlier among %s to %s%s."
        .formatted(
            odd.last() ? "The last" : "One",
            measure.title(),
            Quantity.inWords(odd.value(), unit),
            unit.equals("s") ? Quantity.inWords(others.getMin(), unit) : rough(others.getMin()),
            unit.equals("s") ? Quantity.inWords(others.getMax(), unit) : rough(others.getMax()),
            which.isEmpty() ? "" : " (" + which + ")");
  }

  private static String rough(double value) {
    return Words.amount(BigDecimal.valueOf(value).round(new MathContext(2)).doubleValue());
  }
}
