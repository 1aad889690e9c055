package tokentail.exporter.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tokentail.exporter.pages.ResultBlock;
import tokentail.exporter.pages.Terminal;
import tokentail.exporter.results.Measure;
import tokentail.exporter.results.Quantity;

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

  static String of(ResultBlock block) {
    StringBuilder out = new StringBuilder("Results: ");
    out.append(
        Stream.of(block.name(), block.shared().get("model"), block.shared().get("tool"))
            .filter(Objects::nonNull)
            .map(Terminal::text)
            .distinct()
            .collect(Collectors.joining(", ")));
    out.append('\n');
    block
        .findings()
        .forEach(finding -> out.append("  ").append(Terminal.text(finding)).append('\n'));
    List<ResultBlock.KindRow> kinds = block.kinds().stream().limit(MOST_ROWS).toList();
    List<Measure> columns =
        COLUMNS.stream()
            .map(measure -> orMean(measure, kinds))
            .filter(measure -> has(kinds, measure))
            .toList();
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        Stream.concat(Stream.of("", "runs", "requests"), columns.stream().map(Measure::title))
            .toList());
    for (ResultBlock.KindRow kind : kinds) {
      String name = Terminal.text(kind.kind().without(List.of("model", "tool")).inWords());
      Stream<String> counts = Stream.of(name, Integer.toString(kind.runs()), requests(kind));
      rows.add(
          Stream.concat(counts, columns.stream().map(measure -> figure(kind, measure))).toList());
    }
    out.append(Terminal.table(rows));
    if (block.kinds().size() > MOST_ROWS) {
      out.append("  The first 50 kinds of run are shown. --format html or json gives all.\n");
    }
    return out.toString();
  }

  private static Measure orMean(Measure measure, List<ResultBlock.KindRow> kinds) {
    return measure.statistic().equals("p50") && !has(kinds, measure)
        ? new Measure(measure.quantity(), "mean")
        : measure;
  }

  private static boolean has(List<ResultBlock.KindRow> kinds, Measure measure) {
    return kinds.stream().anyMatch(kind -> kind.figures().containsKey(measure.key()));
  }

  private static String requests(ResultBlock.KindRow kind) {
    long failed = kind.failedRequests();
    return kind.requests() == 0
        ? "-"
        : kind.requests() + (failed == 0 ? "" : " (" + failed + " failed)");
  }

  private static String figure(ResultBlock.KindRow kind, Measure measure) {
    Double value = kind.figures().get(measure.key());
    return value != null ? Quantity.inWords(value, measure.quantity().unit()) : "-";
  }
}
