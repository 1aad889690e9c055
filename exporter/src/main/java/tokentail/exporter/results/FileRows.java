package tokentail.exporter.results;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.stream.IntStream;
import tokentail.events.Benchmark;
import tokentail.exporter.labels.LabelSets;
import tokentail.exporter.labels.Labels;

/**
 * One result file's rows, in sets with the same labels. They wait there for the run that sums them
 * up.
 */
public final class FileRows {
  @JsonValue private final LabelSets<Rows> sets;

  public FileRows() {
    this(new LabelSets<>());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  private FileRows(LabelSets<Rows> sets) {
    this.sets = sets;
  }

  public Rows of(Labels labels) {
    return sets.getOrAdd(labels, Rows::new);
  }

  /** A run of this kind, with the rows that came before it, if they are its own. */
  public Run runOf(Benchmark summary, RunKind kind, String server, long timeMillis) {
    RowFigures own =
        sets.entries().stream()
            .filter(rows -> rows.value().standAlone() && kind.owns(RunKind.of(rows.labels()::get)))
            .findFirst()
            .map(rows -> rows.value().take())
            .orElse(null);
    return Run.of(summary, own, server, timeMillis);
  }

  /** For how many rows each set has memory. */
  public IntStream rooms() {
    return sets.values().stream().mapToInt(Rows::room);
  }

  public List<ResultsView.RowsView> view() {
    return sets.entries().stream()
        .map(
            set ->
                new ResultsView.RowsView(
                    set.labels(), set.value().figures(), set.value().standAlone()))
        .toList();
  }
}
