package tokentail.cli.config;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Glob;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.labels.LabelMatch;
import tokentail.exporter.labels.LabelText;

/** One item of {@code objectives}. */
record ObjectiveEntry(
    @Nullable Map<String, @Nullable String> match,
    @Nullable String slowRatio,
    @Nullable String minSpeed,
    @Nullable String maxQueueWait,
    @Nullable String maxTtft,
    @Nullable String maxStart,
    @Nullable List<String> peersBy,
    @Nullable List<String> ignore,
    @Nullable String costPerHour,
    @Nullable String availability,
    @Nullable String until) {
  /** {@code name} is such as "objective 2", for messages. */
  static Objectives.Entry read(JsonNode objective, String name) {
    ObjectiveEntry entry =
        Binder.bind(
            objective,
            ObjectiveEntry.class,
            " in " + name,
            Map.of(
                "match",
                "match in "
                    + name
                    + " must be labels with globs, such as match: {model: \"code-*\"}"));
    String in = " in " + name + ": ";
    return new Objectives.Entry(
        match(entry.match, name),
        value(
            "slow-ratio" + in,
            entry.slowRatio,
            text ->
                number(
                    text,
                    ratio -> ratio > 0 && ratio < 1,
                    "a share above 0 and below 1, such as 0.6")),
        value(
            "min-speed" + in,
            entry.minSpeed,
            text -> number(text, Double::isFinite, "tokens a second, such as 5")),
        value("max-queue-wait" + in, entry.maxQueueWait, OptionValues::duration),
        value("max-ttft" + in, entry.maxTtft, OptionValues::duration),
        value("max-start" + in, entry.maxStart, OptionValues::duration),
        value(
            "peers-by" + in,
            entry.peersBy,
            labels -> labels.stream().map(ObjectiveEntry::label).toList()),
        value(
            "ignore" + in,
            entry.ignore,
            kinds ->
                kinds.contains("any")
                    ? EnumSet.allOf(IncidentKind.class)
                    : kinds.stream().map(ObjectiveEntry::kind).collect(Collectors.toSet())),
        value(
            "cost-per-hour" + in,
            entry.costPerHour,
            text ->
                number(text, Double::isFinite, "an amount with no currency sign, such as 2.50")),
        value("availability" + in, entry.availability, ObjectiveEntry::availability),
        value("until" + in, entry.until, ObjectiveEntry::time));
  }

  private static <G, T> @Nullable T value(String where, @Nullable G given, Function<G, T> read) {
    return given == null ? null : Binder.at(where, () -> read.apply(given));
  }

  static LabelMatch match(@Nullable Map<String, @Nullable String> match, String name) {
    Map<String, Predicate<String>> tests = new HashMap<>();
    String where = "match in " + name;
    if (match != null) {
      match.forEach(
          (label, glob) -> {
            if (glob == null) {
              throw new IllegalArgumentException(
                  where + " gives no glob for " + label + ": write \"*\" for any value");
            }
            tests.put(
                label.equals("worker") ? label : Binder.at(where + ": ", () -> label(label)),
                Binder.at(where + ": ", () -> new Glob(glob))::matches);
          });
    }
    return new LabelMatch(tests);
  }

  /**
   * The name under which a label is exported, which for a source's label may differ from its key.
   */
  private static String label(String label) {
    if (!label.matches("[A-Za-z_]\\w*")) {
      throw isNot(label, "a label's name, such as model");
    }
    if (Set.of("host", "server", "engine", "model").contains(label)) {
      return label;
    }
    if (LabelText.isReserved(label)) {
      throw isNot(
          label, "a label of a server: host, server, engine, model, or one of a source's labels");
    }
    return LabelText.name(label);
  }

  private static Instant time(String text) {
    try {
      return OffsetDateTime.parse(text.replace(' ', 'T')).toInstant();
    } catch (DateTimeException e) {
      throw isNot(text, "a time with its zone, such as 2026-03-02T08:00:00Z");
    }
  }

  private static double availability(String text) {
    String expected = "a percentage, such as 99.9%";
    if (!text.endsWith("%")) {
      throw isNot(text, expected);
    }
    number(text.substring(0, text.length() - 1), percent -> percent <= 100, expected);
    return new BigDecimal(text.substring(0, text.length() - 1)).movePointLeft(2).doubleValue();
  }

  private static IncidentKind kind(String text) {
    return Stream.of(IncidentKind.values())
        .filter(kind -> kind.toString().equals(text))
        .findFirst()
        .orElseThrow(
            () ->
                isNot(
                    text,
                    "a kind of incident: "
                        + Stream.of(IncidentKind.values())
                            .map(IncidentKind::toString)
                            .collect(Collectors.joining(", "))));
  }

  private static double number(String text, DoublePredicate valid, String expected) {
    if (!text.matches("[0-9]*\\.?[0-9]+(?:[eE][-+]?[0-9]+)?")
        || !valid.test(Double.parseDouble(text))) {
      throw isNot(text, expected);
    }
    return Double.parseDouble(text);
  }

  private static IllegalArgumentException isNot(String value, String expected) {
    return new IllegalArgumentException("'" + value + "' is not " + expected);
  }
}
