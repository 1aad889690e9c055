package tokentail.exporter.fleet;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.Lifecycle;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Scrape;
import tokentail.events.text.Urls;
import tokentail.exporter.detect.IncidentChange;
import tokentail.exporter.results.BenchmarkRuns;

/** The models of one server or result file, and which of them an event belongs to. */
final class Models {
  /** The one with the latest event comes last. */
  private final List<ModelSeries> series = new ArrayList<>();

  List<ModelSeries> all() {
    return series;
  }

  ModelSeries seriesFor(Observation event, Placement placement, Limits limits) {
    String engine = limits.optionalText(event.engine(), event);
    String model =
        limits.optionalText(
            event.model() == null ? null : Urls.withoutCredentials(event.model()), event);
    List<ModelSeries> dropped = List.of();
    if (event.origin() == Origin.LOG) {
      // Most lines of a log name neither, and are about what it ran last.
      ModelSeries running = lastLogged();
      if (running != null) {
        engine = engine == null ? running.engineName() : engine;
        // The log and the metrics of one server may name its model differently.
        boolean followsLog =
            event.body() instanceof Scrape scrape && scrape.withLog() && running.model() != null;
        model = model == null || followsLog ? running.model() : model;
      }
      if (event.body() instanceof Lifecycle change && change.state() == Lifecycle.State.STARTING) {
        dropped = dropAllBut(engine, model);
      }
    }
    ModelSeries found = find(engine, model);
    if (found == null && series.size() == 1 && series.get(0).couldBe(engine, model)) {
      found = series.get(0);
      found.name(engine, model);
    }
    if (found == null
        && !series.isEmpty()
        && !(limits.admitsSet(series.size(), event) && limits.admitsWorker(event))) {
      engine = null;
      model = Limits.OTHER;
      found = find(engine, model);
    }
    if (found == null) {
      found = new ModelSeries();
      found.place(placement);
      found.name(engine, model);
    }
    if (series.isEmpty() || series.get(series.size() - 1) != found) {
      series.remove(found);
      series.add(found);
    }
    for (ModelSeries old : dropped) {
      found.detector().succeed(old.detector());
      old.close(IncidentChange.ENDED, event.timeMillis());
    }
    return found;
  }

  void addTo(Usage usage) {
    usage.workers -= series.isEmpty() ? 0 : 1;
    for (ModelSeries model : series) {
      usage.workers += Math.max(1, model.workers().size());
      usage.series +=
          model.counters().series() + (long) Usage.BENCHMARK * model.benchmarks().size();
      usage.series += model.rows().rooms().map(room -> room / Usage.ROWS_PER_SERIES).sum();
    }
  }

  boolean holdOnlyResultsWithALatestRun() {
    return lastLogged() == null
        && series.stream()
            .anyMatch(
                model -> model.benchmarks().values().stream().anyMatch(BenchmarkRuns::hasLatest));
  }

  /** The engine that wrote the latest line, if that is known. */
  @Nullable String runningEngine() {
    ModelSeries running = lastLogged();
    return running == null ? null : running.engineName();
  }

  /** Returns those that it has dropped. */
  private List<ModelSeries> dropAllBut(@Nullable String engine, @Nullable String model) {
    List<ModelSeries> others =
        series.stream()
            .filter(old -> old.isLogged() && !old.is(engine, model) && !old.is(null, model))
            .toList();
    series.removeAll(others);
    return others;
  }

  @Nullable ModelSeries lastLogged() {
    for (int i = series.size() - 1; i >= 0; i--) {
      if (series.get(i).isLogged()) {
        return series.get(i);
      }
    }
    return null;
  }

  private @Nullable ModelSeries find(@Nullable String engine, @Nullable String model) {
    for (ModelSeries candidate : series) {
      if (candidate.is(engine, model)) {
        return candidate;
      }
    }
    return null;
  }
}
