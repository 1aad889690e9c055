package tokentail.exporter.compare;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import tokentail.events.text.Words;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.results.Quantity;

/** Compares two sides, and gives the JSON from which every format is written. */
public final class Comparison {
  static final List<String> HEADINGS =
      List.of("Measure", "Base", "New", "Change", "Noise", "Verdict");

  private Comparison() {}

  /** The threshold is a share, such as 0.1. */
  public static ObjectNode of(Side base, Side next, double threshold) {
    Pairing pairing = new Pairing(base, next);
    ObjectNode json = PageJson.object().put("v", 1).put("verdict", verdict(pairing, threshold));
    json.put("base", base.name()).put("new", next.name()).put("threshold", threshold);
    json.put(
        "regressions", changes(pairing).filter(change -> change.isRegression(threshold)).count());
    ArrayNode pairs = json.putArray("pairs");
    pairing.pairs.stream()
        .sorted(
            Comparator.comparing(
                pair ->
                    pair.changes().stream().noneMatch(change -> change.isRegression(threshold))))
        .forEach(pair -> pair(pairs.addObject(), pair, threshold));
    pairing.onlyInBase.forEach(json.putArray("only_in_base")::add);
    pairing.onlyInNext.forEach(json.putArray("only_in_new")::add);
    return json;
  }

  private static Stream<Change> changes(Pairing pairing) {
    return pairing.pairs.stream().flatMap(pair -> pair.changes().stream());
  }

  private static String verdict(Pairing pairing, double threshold) {
    if (pairing.pairs.isEmpty()) {
      return "Nothing could be compared: the two have no like runs and no like work in common.";
    }
    String limit = percent(threshold).substring(1);
    List<Change> regressions =
        changes(pairing).filter(change -> change.isRegression(threshold)).toList();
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

  private static void pair(ObjectNode json, Pair pair, double threshold) {
    json.put("name", pair.name());
    pair.notes().forEach(json.putArray("notes")::add);
    ArrayNode measures = json.putArray("measures");
    for (Change change : pair.changes()) {
      ObjectNode row =
          measures.addObject().put("measure", change.measure()).put("unit", change.unit());
      row.put("base", change.base()).put("new", change.next());
      PageJson.put(row, "change", change.relative());
      PageJson.put(row, "noise", requireNonNullElse(change.noise(), Double.NaN));
      row.put("verdict", change.verdict(threshold))
          .put("regression", change.isRegression(threshold));
    }
  }

  /** A measure's row for a reader, under the {@link #HEADINGS}. */
  static List<String> cells(JsonNode measure) {
    String unit = measure.path("unit").asText();
    return List.of(
        measure.path("measure").asText(),
        Quantity.inWords(measure.path("base").asDouble(), unit),
        Quantity.inWords(measure.path("new").asDouble(), unit),
        percent(measure.path("change").asDouble()),
        measure.has("noise") ? "±" + percent(measure.path("noise").asDouble()).substring(1) : "",
        measure.path("verdict").asText()
            + (measure.path("regression").asBoolean() ? ": regression" : ""));
  }
}
