package tokentail.exporter.report;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tokentail.exporter.results.Measure;
import tokentail.exporter.results.Quantity;
import tokentail.exporter.results.RunKind;

/** One block of results for a terminal: what stands out, and a row for each kind of run. */
final class ResultsText {
  private static final int MOST_ROWS = 50;

  private static final List<Measure> COLUMNS =
      List.of(
          Measure.of(Quantity.PREFILL),
          Measure.of(Quantity.DECODE),
          Measure.of(Quantity.OUTPUT),
          Measure.of(Quantity.TOTAL),
          new Measure(Quantity.SPEED, "p50"),
          new Measure(Quantity.TTFT, "p50"),
          new Measure(Quantity.TTFT, "p95"),
          new Measure(Quantity.TTFT, "p99"),
          new Measure(Quantity.TTFT, "max"),
          new Measure(Quantity.TPOT, "p50"));

  private ResultsText() {}

  static String of(JsonNode block) {
    StringBuilder out = new StringBuilder("Results: ");
    out.append(
        Stream.of("name", "model", "tool")
            .filter(block::has)
            .map(key -> Terminal.text(block.get(key)))
            .distinct()
            .collect(Collectors.joining(", ")));
    out.append('\n');
    block
        .path("findings")
        .forEach(finding -> out.append("  ").append(Terminal.text(finding)).append('\n'));
    List<JsonNode> kinds = block.path("kinds").valueStream().limit(MOST_ROWS).toList();
    List<Measure> columns =
        COLUMNS.stream()
            .map(measure -> orMean(measure, kinds))
            .filter(measure -> has(kinds, measure))
            .toList();
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        Stream.concat(Stream.of("", "runs", "requests"), columns.stream().map(Measure::title))
            .toList());
    for (JsonNode kind : kinds) {
      String name =
          RunKind.of(trait -> Terminal.text(kind.path(trait)))
              .without(List.of("model", "tool"))
              .inWords();
      Stream<String> counts = Stream.of(name, kind.path("runs").asText(), requests(kind));
      rows.add(
          Stream.concat(counts, columns.stream().map(measure -> figure(kind, measure))).toList());
    }
    out.append(Terminal.table(rows));
    if (block.path("kinds").size() > MOST_ROWS) {
      out.append("  The first 50 kinds of run are shown. --format html or json gives all.\n");
    }
    return out.toString();
  }

  private static Measure orMean(Measure measure, List<JsonNode> kinds) {
    return measure.statistic().equals("p50") && !has(kinds, measure)
        ? new Measure(measure.quantity(), "mean")
        : measure;
  }

  private static boolean has(List<JsonNode> kinds, Measure measure) {
    return kinds.stream().anyMatch(kind -> kind.path("figures").has(measure.key()));
  }

  private static String requests(JsonNode kind) {
    long failed = kind.path("failed_requests").asLong();
    return kind.path("requests").asLong() == 0
        ? "-"
        : kind.path("requests") + (failed == 0 ? "" : " (" + failed + " failed)");
  }

  private static String figure(JsonNode kind, Measure measure) {
    JsonNode value = kind.path("figures").path(measure.key());
    return value.isNumber() ? Quantity.inWords(value.asDouble(), measure.quantity().unit()) : "-";
  }
}
