package tokentail.exporter.compare;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tokentail.events.text.Words;
import tokentail.exporter.detect.Work;

/**
 * A range of time or of load in which a new log is much slower than in the rest. Over the whole
 * log, such a change would look like noise.
 *
 * @param name such as "from 02:30 UTC on"
 * @param score lower for a deeper and longer fall
 */
record WorstPart(String name, Predicate<Work> holds, double score) {
  /** Parts of healthy logs differ by less. */
  static final double LEAST_FALL = 0.25;

  /** A window that fell by this much less than its part, as a logarithm, is not fully in it. */
  private static final double EDGE = 0.1;

  private static final int SLICES = 20;
  private static final double LEAST_SHARE = 0.1;

  /** A window of the new log, and the logarithm of its speed over the base's. */
  record Changed(Work work, double change) {}

  /** The worst range of time and the worst of load, if they stand out. The clearer comes first. */
  static List<WorstPart> among(List<Changed> oldestFirst) {
    List<List<Changed>> times =
        IntStream.range(0, SLICES)
            .mapToObj(
                i ->
                    oldestFirst.subList(
                        i * oldestFirst.size() / SLICES, (i + 1) * oldestFirst.size() / SLICES))
            .filter(slice -> !slice.isEmpty())
            .toList();
    List<List<Changed>> loads =
        List.copyOf(
            oldestFirst.stream()
                .collect(
                    Collectors.groupingBy(
                        window -> Math.getExponent(window.work().running()),
                        TreeMap::new,
                        Collectors.toList()))
                .values());
    return Stream.of(
            worst(loads, oldestFirst, WorstPart::ofLoad),
            worst(times, oldestFirst, (part, score) -> ofTime(part, oldestFirst, score)))
        .flatMap(Optional::stream)
        .sorted(Comparator.comparingDouble(WorstPart::score))
        .toList();
  }

  /** Tries each run of neighbouring groups against all the other windows. */
  private static Optional<WorstPart> worst(
      List<List<Changed>> groups,
      List<Changed> all,
      BiFunction<List<Changed>, Double, WorstPart> named) {
    double whole = sum(all);
    WorstPart worst = null;
    for (int from = 0; from < groups.size(); from++) {
      List<Changed> part = new ArrayList<>();
      for (List<Changed> group : groups.subList(from, groups.size())) {
        part.addAll(group);
        int rest = all.size() - part.size();
        double inside = sum(part);
        double fall = inside / part.size() - (whole - inside) / Math.max(1, rest);
        double score = fall * Math.sqrt((double) part.size() * rest);
        if (Math.min(part.size(), rest) >= LEAST_SHARE * all.size()
            && fall < Math.log(1 - LEAST_FALL)
            && (worst == null || score < worst.score)) {
          worst = named.apply(part, score);
        }
      }
    }
    return Optional.ofNullable(worst);
  }

  private static double sum(List<Changed> windows) {
    return windows.stream().mapToDouble(Changed::change).sum();
  }

  private static WorstPart ofTime(List<Changed> part, List<Changed> all, double score) {
    // The windows at its edges are partly from outside it, and would pass for noise.
    double typical = sum(part) / part.size() + EDGE;
    LongSummaryStatistics times =
        part.stream()
            .filter(window -> window.change() <= typical)
            .mapToLong(window -> window.work().endMillis())
            .summaryStatistics();
    long from = times.getMin();
    long to = times.getMax();
    String end =
        part.get(part.size() - 1).equals(all.get(all.size() - 1)) ? " on" : " to " + Words.time(to);
    return new WorstPart(
        "from " + Words.time(from) + end,
        work -> work.endMillis() >= from && work.endMillis() <= to,
        score);
  }

  private static WorstPart ofLoad(List<Changed> part, double score) {
    DoubleSummaryStatistics running =
        part.stream().mapToDouble(window -> window.work().running()).summaryStatistics();
    return new WorstPart(
        "at " + LikeWork.range(running),
        work -> work.running() >= running.getMin() && work.running() <= running.getMax(),
        score);
  }
}
