package tokentail.exporter.compare;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;
import tokentail.exporter.detect.Work;

/**
 * Sets each window of two sides against the most similar windows of the other side. Both sides are
 * treated alike, so swapping them inverts the result. Speeds are averaged as logarithms.
 */
final class LikeWork {
  private static final int NEAREST = 5;

  /** With less of both sides matched, what is alike may be only a ramp up or down. */
  private static final double LEAST_SHARE = 0.25;

  /** Windows close in time share their luck, above all those of data-parallel ranks. */
  private static final long STRETCH_MILLIS = 60_000;

  private static final int LEAST_STRETCHES = 3;

  private static final int MOST_STRETCHES = 10;

  /** A window and its partners on the other side, with every change going from base to next. */
  @SuppressWarnings("ArrayRecordComponent") // Matches are never compared.
  private record Match(Work work, double logBase, double change, double[] burdens) {}

  private final int baseWindows;
  private final int nextWindows;
  private final List<Match> ofBase;
  private final List<Match> ofNext;

  LikeWork(List<WorkSample.Entry> base, List<WorkSample.Entry> next) {
    baseWindows = base.size();
    nextWindows = next.size();
    // Sides with no model in common are being compared for that very difference.
    boolean byModel = !Collections.disjoint(models(base), models(next));
    ofBase = match(base, next, byModel, true);
    ofNext = match(next, base, byModel, false);
  }

  private static Set<String> models(List<WorkSample.Entry> side) {
    return side.stream()
        .map(entry -> requireNonNullElse(entry.model(), ""))
        .collect(Collectors.toSet());
  }

  private static List<Match> match(
      List<WorkSample.Entry> side, List<WorkSample.Entry> others, boolean byModel, boolean isBase) {
    record Partner(WorkSample.Entry entry, double distance) {}
    List<Match> matches = new ArrayList<>();
    for (WorkSample.Entry own : side) {
      List<Partner> like =
          others.stream()
              .filter(other -> Likeness.areAlike(own.work(), other.work()))
              .filter(other -> !byModel || Objects.equals(own.model(), other.model()))
              .map(other -> new Partner(other, Likeness.distance(own.work(), other.work())))
              .sorted(Comparator.comparingDouble(Partner::distance))
              .toList();
      if (like.isEmpty()) {
        continue;
      }
      // Ties all count, or under a steady load the first five windows would stand for the rest.
      double reach = like.get(Math.min(NEAREST, like.size()) - 1).distance();
      List<Partner> nearest = like.stream().takeWhile(other -> other.distance() <= reach).toList();
      double theirs = mean(nearest, other -> other.entry().logSpeed());
      int sign = isBase ? 1 : -1;
      double[] burdens = new double[Likeness.BURDENS];
      for (Partner other : nearest) {
        double[] each = Likeness.burdens(own.work(), other.entry().work());
        Arrays.setAll(burdens, i -> burdens[i] + sign * each[i] / nearest.size());
      }
      matches.add(
          new Match(
              own.work(),
              isBase ? own.logSpeed() : theirs,
              sign * (theirs - own.logSpeed()),
              burdens));
    }
    matches.sort(Comparator.comparingLong(match -> match.work().endMillis()));
    return matches;
  }

  boolean isEnough() {
    return !ofBase.isEmpty()
        && !ofNext.isEmpty()
        && (noise() != null
            || ofBase.size() >= LEAST_SHARE * baseWindows
            || ofNext.size() >= LEAST_SHARE * nextWindows);
  }

  /** Oldest first. */
  List<WorstPart.Changed> changesOfNext() {
    return ofNext.stream()
        .map(match -> new WorstPart.Changed(match.work(), match.change()))
        .toList();
  }

  double baseTps() {
    return Math.exp(overall(Match::logBase));
  }

  /** The base's speed, changed by as much as the remaining difference in work cannot explain. */
  double nextTps() {
    double change = overall(Match::change);
    double explained = 0;
    for (int i = 0; i < Likeness.BURDENS; i++) {
      int way = i;
      explained += Math.max(0, -Math.signum(change) * overall(match -> match.burdens()[way]));
    }
    return baseTps() * Math.exp(Math.signum(change) * Math.max(0, Math.abs(change) - explained));
  }

  @Nullable Double noise() {
    Double base = margin(ofBase);
    Double next = margin(ofNext);
    // A margin is a factor, so as a share of the base it is smaller for a fall than for a rise.
    double direction = overall(Match::change) < 0 ? -1 : 1;
    return base == null || next == null
        ? null
        : Math.abs(Math.expm1(direction * Math.hypot(base, next)));
  }

  /**
   * Such as "Compared 40 of 52 base windows with 38 of 41 new ones, at 8 to 16 running requests".
   */
  String extent() {
    String counts =
        String.format(
            Locale.ROOT,
            "Compared %,d of %,d base windows with %,d of %,d new ones",
            ofBase.size(),
            baseWindows,
            ofNext.size(),
            nextWindows);
    if (ofBase.get(0).work().measure() == Work.Measure.PROMPTS) {
      return counts + ", in which the server mostly read prompts";
    }
    DoubleSummaryStatistics running =
        Stream.concat(ofBase.stream(), ofNext.stream())
            .mapToDouble(match -> match.work().running())
            .summaryStatistics();
    return counts + ", at " + range(running);
  }

  /** Such as "8 to 16 running requests". */
  static String range(DoubleSummaryStatistics running) {
    long least = Math.round(running.getMin());
    return (least == Math.round(running.getMax()) ? "" : least + " to ")
        + Words.count(running.getMax(), "running request");
  }

  /** How far one side's mean change may be off, by how much its stretches of time disagree. */
  private static @Nullable Double margin(List<Match> side) {
    long minutes =
        side.stream().map(match -> match.work().endMillis() / STRETCH_MILLIS).distinct().count();
    if (minutes < LEAST_STRETCHES) {
      return null;
    }
    // Two minutes each if the log allows, since one minute's luck lasts into the next.
    int count = (int) Math.max(LEAST_STRETCHES, Math.min(minutes / 2, MOST_STRETCHES));
    double mean = mean(side, Match::change);
    double squares = 0;
    for (int i = 0; i < count; i++) {
      List<Match> stretch = side.subList(i * side.size() / count, (i + 1) * side.size() / count);
      squares += Math.pow(mean(stretch, Match::change) - mean, 2);
    }
    return Margin.of(Math.sqrt(squares / (count - 1) / count), count - 1L);
  }

  private double overall(ToDoubleFunction<Match> figure) {
    return (mean(ofBase, figure) + mean(ofNext, figure)) / 2;
  }

  private static <E> double mean(List<E> items, ToDoubleFunction<E> figure) {
    return items.stream().mapToDouble(figure).average().orElseThrow();
  }
}
