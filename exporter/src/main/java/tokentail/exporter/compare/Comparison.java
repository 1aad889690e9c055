package tokentail.exporter.compare;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.results.Quantity;

/**
 * Two sides compared. Its components are the keys of the comparison's JSON.
 *
 * @param threshold a share, such as 0.1
 * @param unsure how many measures are worse past the threshold, but within their noise
 * @param failures runs that failed or are missing in the new side, and its servers that crashed
 * @param pairs those with a regression first
 */
public record Comparison(
    int v,
    String verdict,
    String base,
    @JsonProperty("new") String next,
    double threshold,
    long regressions,
    long unsure,
    List<String> failures,
    List<ComparedPair> pairs,
    List<String> onlyInBase,
    List<String> onlyInNew) {
  private static final int FAILURES_NAMED = 3;

  static final List<String> HEADINGS =
      List.of("Measure", "Base", "New", "Change", "Noise", "Verdict");

  /** Like runs, or the logs of like servers. */
  public record ComparedPair(String name, List<String> notes, List<ComparedMeasure> measures) {}

  /** One measure of a pair. The change and the noise are shares of the base. */
  public record ComparedMeasure(
      String measure,
      String unit,
      double base,
      @JsonProperty("new") double next,
      @Nullable Double change,
      @Nullable Double noise,
      String verdict,
      boolean regression) {
    /** Its row for a reader, under the headings. */
    List<String> cells() {
      return List.of(
          measure,
          Quantity.inWords(base, unit),
          Quantity.inWords(next, unit),
          percent(requireNonNullElse(change, 0.0)),
          noise == null ? "" : "±" + percent(noise).substring(1),
          verdict + (regression ? ": regression" : ""));
    }
  }

  public static Comparison of(Side base, Side next, double threshold) {
    Pairing pairing = new Pairing(base, next);
    List<ComparedPair> pairs =
        pairing.pairs.stream()
            .map(
                pair ->
                    new ComparedPair(
                        pair.name(),
                        pair.notes(),
                        pair.changes().stream().map(change -> measure(change, threshold)).toList()))
            .sorted(
                Comparator.comparing(
                    pair -> pair.measures().stream().noneMatch(ComparedMeasure::regression)))
            .toList();
    return new Comparison(
        1,
        verdict(pairing, threshold),
        base.name(),
        next.name(),
        threshold,
        changes(pairing).filter(change -> change.isRegression(threshold)).count(),
        count(pairing, Change.UNSURE, threshold),
        List.copyOf(pairing.failures),
        pairs,
        List.copyOf(pairing.onlyInBase),
        List.copyOf(pairing.onlyInNext));
  }

  private static ComparedMeasure measure(Change change, double threshold) {
    return new ComparedMeasure(
        change.measure(),
        change.unit(),
        change.base(),
        change.next(),
        PageJson.rounded(change.relative()),
        PageJson.rounded(requireNonNullElse(change.noise(), Double.NaN)),
        change.verdict(threshold),
        change.isRegression(threshold));
  }

  private static Stream<Change> changes(Pairing pairing) {
    return pairing.pairs.stream().flatMap(pair -> pair.changes().stream());
  }

  private static String verdict(Pairing pairing, double threshold) {
    if (pairing.failures.isEmpty()) {
      return onMeasures(pairing, threshold);
    }
    int more = pairing.failures.size() - FAILURES_NAMED;
    String failed =
        "The new side failed: "
            + pairing.failures.stream().limit(FAILURES_NAMED).collect(Collectors.joining("; "))
            + (more > 0 ? "; and " + more + " more." : ".");
    return changes(pairing).anyMatch(change -> change.isRegression(threshold))
        ? failed + " " + onMeasures(pairing, threshold)
        : failed;
  }

  private static String onMeasures(Pairing pairing, double threshold) {
    if (pairing.pairs.isEmpty()) {
      return "Nothing could be compared: the two have no like runs and no like work in common.";
    }
    String limit = percent(threshold).substring(1);
    List<Change> regressions =
        changes(pairing).filter(change -> change.isRegression(threshold)).toList();
    long unsure = count(pairing, Change.UNSURE, threshold);
    if (regressions.isEmpty() && unsure > 0) {
      return "Too noisy to tell: %s worse by over %s, but within the noise. Repeat the runs, or make them longer."
          .formatted(
              Words.count((double) unsure, "measure") + (unsure == 1 ? " is" : " are"), limit);
    }
    if (regressions.isEmpty()) {
      return "No regression past %s: %s better, %s worse, %s within noise."
          .formatted(
              limit,
              count(pairing, "better", threshold),
              count(pairing, "worse", threshold),
              count(pairing, "within noise", threshold));
    }
    Change worst =
        Collections.max(
            regressions,
            Comparator.comparingDouble(change -> Math.abs(Math.log1p(change.relative()))));
    return "%s past %s, of %s. The worst: %s, %s."
        .formatted(
            Words.count(regressions.size(), "regression"),
            limit,
            Words.count((double) changes(pairing).count(), "measure"),
            worst.measure(),
            percent(worst.relative()));
  }

  private static long count(Pairing pairing, String verdict, double threshold) {
    return changes(pairing).filter(change -> change.verdict(threshold).equals(verdict)).count();
  }

  /** Such as "+2.5%" or "-50%". */
  private static String percent(double share) {
    return String.format(Locale.ROOT, Math.abs(share) < 0.995 ? "%+.1f%%" : "%+,.0f%%", 100 * share)
        .replace(".0%", "%");
  }
}
