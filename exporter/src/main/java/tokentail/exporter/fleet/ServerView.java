package tokentail.exporter.fleet;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.advice.Evidence;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.detect.Verdicts;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.results.BenchmarkView;
import tokentail.exporter.results.ResultBook;
import tokentail.exporter.results.ResultSource;
import tokentail.exporter.results.ResultsView;
import tokentail.exporter.results.RunKind;
import tokentail.exporter.story.StoryView;

/**
 * One model of a server or of a result file, at one moment.
 *
 * @param labels {@code host}, {@code server}, the source's own, {@code engine} and {@code model}
 * @param identity its version and its place on Kubernetes, which only {@code llm_server_info} has
 *     as labels
 * @param state null for a result file
 * @param stampLagMillis by how much its stamps lag behind the clock, as with a wrong time zone
 * @param heardAtMillis when its last event arrived, on the exporter's clock
 * @param workers empty in the states that have no gauges
 * @param stale whether its log is an old one, which opens no incident
 * @param requestSpeedTps of the last request, while a server that logs only requests is serving
 * @param story of the whole server, whichever models it ran
 */
public record ServerView(
    Labels labels,
    Labels identity,
    String file,
    @Nullable ServerState state,
    long lastEventMillis,
    long stampLagMillis,
    long heardAtMillis,
    List<WorkerView> workers,
    Counters counters,
    List<BenchmarkView> benchmarks,
    Verdicts verdicts,
    boolean stale,
    @Nullable Double requestSpeedTps,
    StoryView story,
    Evidence evidence,
    ResultsView results) {

  /** The labels that tell the server from others, whichever engine and model it runs. */
  public Labels source() {
    return labels.withoutEngineAndModel();
  }

  /** The time that a line of its log would have if it were written now. */
  public long stampAt(long nowMillis) {
    return Math.max(lastEventMillis, nowMillis - stampLagMillis);
  }

  /** Adds its runs and rows to a book, as far as their labels and its own pass the test. */
  public void addResultsTo(ResultBook book, Predicate<Labels> wanted) {
    if (benchmarks.isEmpty() && results.rows().isEmpty()) {
      return;
    }
    String server = labels.getOrEmpty("server");
    ResultSource source =
        new ResultSource(
            labels.getOrEmpty("host"),
            labels.ofSource(),
            requireNonNullElse(results.collection(), server));
    RunKind model = RunKind.of(labels::get);
    for (BenchmarkView runs : benchmarks) {
      if (!runs.superseded() && wanted.test(labels.with(runs.labels()))) {
        book.addRuns(source, model.with(runs.labels()), runs.likeRuns());
      }
    }
    for (ResultsView.RowsView rows : results.rows()) {
      if (wanted.test(labels.with(rows.labels()))) {
        book.addRows(source, model, rows, server, lastEventMillis);
      }
    }
  }
}
