package tokentail.exporter.metrics;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.results.RowFigures;

/**
 * What a result file holds beside its runs.
 *
 * @param collection names the files among which like runs are sought
 */
public record ResultsView(@Nullable String collection, List<RowsView> rows) {
  static final ResultsView NONE = new ResultsView(null, List.of());

  /**
   * The rows of one {@code tag}, {@code workload} and {@code concurrency}.
   *
   * @param standAlone false if they belong to a run
   */
  public record RowsView(Labels labels, RowFigures figures, boolean standAlone) {}
}
