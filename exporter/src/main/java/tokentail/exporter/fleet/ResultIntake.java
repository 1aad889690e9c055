package tokentail.exporter.fleet;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.events.Request;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.results.BenchmarkRuns;
import tokentail.exporter.results.Rows;
import tokentail.exporter.results.Run;
import tokentail.exporter.results.RunKind;

/**
 * Takes a result file's rows and runs, and finds their like runs in the other files of its source.
 */
record ResultIntake(TrackedServer server, SeriesLabels target) {
  /** Exact percentiles need every value. Past this many rows, they are those of the latest. */
  private static final int MOST_ROWS = 8_192;

  void row(Request request, Labels labels) {
    Rows rows = target.series().rows().of(labels.without("origin"));
    rows.add(
        request,
        more ->
            rows.room() < MOST_ROWS
                && target.limits().admitsDetail(more / Usage.ROWS_PER_SERIES, target.event()));
  }

  void run(Benchmark benchmark) {
    Labels labels = target.of(benchmark);
    Run run =
        target
            .series()
            .rows()
            .runOf(benchmark, RunKind.of(labels::get), server.name(), target.event().timeMillis());
    BenchmarkRuns own = target.series().benchmarks().getOrAdd(labels, BenchmarkRuns::new);
    own.add(run, own.hasLatest() ? own : requireNonNullElse(latestElsewhere(labels), own));
  }

  private @Nullable BenchmarkRuns latestElsewhere(Labels labels) {
    return server.host().servers().values().stream()
        .flatMap(List::stream)
        .filter(other -> other.labels().equals(server.labels()))
        .flatMap(other -> other.models().stream())
        .filter(series -> series.isOfOneCollectionWith(target.series()))
        .map(series -> series.benchmarks().get(labels))
        .filter(runs -> runs != null && runs.hasLatest())
        .findFirst()
        .orElse(null);
  }
}
