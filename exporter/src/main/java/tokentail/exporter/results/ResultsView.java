package tokentail.exporter.results;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.labels.Labels;

/**
 * What a result file holds beside its runs.
 *
 * @param collection names the files among which like runs are sought
 */
public record ResultsView(@Nullable String collection, List<RowsView> rows) {

  /**
   * The rows of one {@code tag}, {@code workload} and {@code concurrency}.
   *
   * @param standAlone false if they belong to a run
   */
  public record RowsView(Labels labels, RowFigures figures, boolean standAlone) {}
}
