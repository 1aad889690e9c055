package tokentail.exporter.prometheus;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.exporter.fleet.ServerView;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.results.BenchmarkView;
import tokentail.exporter.results.Distribution;
import tokentail.exporter.results.Quantity;
import tokentail.exporter.results.ResultsView;

/** The series of benchmark results. */
record ResultSamples(Metric metric, ServerView server, SampleSink sink) {
  void write() {
    for (BenchmarkView runs : server.benchmarks()) {
      runs(server.labels().with(runs.labels()), runs);
    }
    for (ResultsView.RowsView rows : server.results().rows()) {
      Distribution distribution =
          switch (metric) {
            case RESULT_TTFT -> rows.figures().of(Quantity.TTFT);
            case RESULT_DURATION -> rows.figures().of(Quantity.DURATION);
            case RESULT_SPEED -> rows.figures().of(Quantity.SPEED);
            default -> null;
          };
      if (distribution != null) {
        Labels labels = server.labels().with(rows.labels());
        Distribution.STATISTICS.forEach(
            name -> put(labels.with("statistic", name), distribution.values().get(name)));
      }
    }
  }

  private void runs(Labels labels, BenchmarkView runs) {
    switch (metric) {
      case BENCHMARK_PREFILL -> spread(labels, runs.prefillTps());
      case BENCHMARK_DECODE -> spread(labels, runs.decodeTps());
      case BENCHMARK_OUTPUT -> spread(labels, runs.outputTps());
      case BENCHMARK_TOTAL -> spread(labels, runs.totalTps());
      case BENCHMARK_TTFT -> statistics(labels, runs.ttftSeconds());
      case BENCHMARK_RUNS -> put(labels, runs.runs());
      case BENCHMARK_LIKE_RUNS -> put(labels, runs.likeRuns().size());
      case BENCHMARK_SUPERSEDED -> put(labels, runs.superseded() ? 1 : 0);
      case BENCHMARK_LATENCY -> {
        for (Quantity latency : List.of(Quantity.TTFT, Quantity.TPOT)) {
          spread(
              labels.makingRoomFor("measure").with("measure", latency.toString()),
              BenchmarkView.spread(runs.likeRuns(), run -> run.typical(latency), true));
        }
      }
      default -> {}
    }
  }

  private void spread(Labels labels, BenchmarkView.@Nullable Spread spread) {
    if (spread != null) {
      put(labels.with("run", "last"), spread.last());
      put(labels.with("run", "worst"), spread.worst());
      put(labels.with("run", "median"), spread.median());
      put(labels.with("run", "best"), spread.best());
    }
  }

  private void statistics(Labels labels, Benchmark.@Nullable Statistics statistics) {
    if (statistics != null) {
      put(labels.with("statistic", "mean"), statistics.mean());
      put(labels.with("statistic", "p50"), statistics.p50());
      put(labels.with("statistic", "p90"), statistics.p90());
      put(labels.with("statistic", "p95"), statistics.p95());
      put(labels.with("statistic", "p99"), statistics.p99());
    }
  }

  private void put(Labels labels, @Nullable Number value) {
    if (value != null) {
      sink.sample(metric.text(), labels, value.doubleValue());
    }
  }
}
