package tokentail.exporter.fleet;

import static tokentail.exporter.fleet.Limits.OTHER;

import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.events.HttpRequest;
import tokentail.events.Observation;
import tokentail.events.Request;
import tokentail.exporter.labels.LabelSets;
import tokentail.exporter.labels.LabelText;
import tokentail.exporter.labels.Labels;

/**
 * The labels under which an event is counted, within the limit on label sets that a server's models
 * share, and the budgets that all servers share.
 */
record SeriesLabels(Observation event, ModelSeries series, Models models, Limits limits) {
  private static final Labels OTHER_WORKER = Labels.of("worker", OTHER);
  private static final Labels OTHER_HTTP =
      Labels.of("method", OTHER).with("path", OTHER).with("status", OTHER);
  private static final Labels OTHER_BENCHMARK = Labels.of("tool", OTHER).with("tag", OTHER);

  /**
   * A part of a path that is a number, or is long and has digits in it: a hash, a UUID, {@code
   * resp_68af…}.
   */
  private static final Pattern ID =
      Pattern.compile(
          "(?<=/)(?:\\d+|(?=[^/]{16})[^/\\d]*+\\d[^/]*+|(?=[^/]{8})(?:[^/\\d]*+\\d){4}[^/]*+)(?=/|$)");

  Labels worker() {
    return bound(
        Labels.of("worker", limits.optionalText(event.worker(), event)),
        OTHER_WORKER,
        ModelSeries::workers,
        () -> series.workers().size() == 0 || limits.admitsWorker(event));
  }

  Labels of(HttpRequest http) {
    String path = limits.text(http.path(), event);
    Labels set = http(http, path);
    // Nearly every path is one that has been seen, and then it needs no search.
    return series.counters().httpSets().has(set)
        ? set
        : bound(
            http(http, ID.matcher(path).replaceAll("{id}")),
            OTHER_HTTP,
            model -> model.counters().httpSets(),
            () -> limits.admitsDetail(Usage.LABEL_SET, event));
  }

  private Labels http(HttpRequest http, String path) {
    return Labels.of("method", limits.text(http.method(), event))
        .with("path", path)
        .with("status", Integer.toString(http.status()));
  }

  Labels of(Request request) {
    Labels origin = Labels.of("origin", event.origin().toString());
    Labels plain =
        origin
            .with("tag", limits.optionalText(request.tag(), event))
            .with("workload", limits.optionalText(request.workload(), event))
            .with("concurrency", text(request.concurrency()));
    Labels own = RequestLabels.of(request, event, limits);
    Labels whole = plain.with(own);
    if (series.counters().requestSets().has(whole)) {
      return whole;
    }
    Labels set =
        plain.with(RequestLabels.bounded(own, series.counters().requestSets(), event, limits));
    return bound(
        set,
        own.names().isEmpty()
            ? origin.with("tag", OTHER)
            : origin.with(RequestLabels.allOther(own)),
        model -> model.counters().requestSets(),
        () -> set.equals(origin) || limits.admitsDetail(Usage.LABEL_SET, event));
  }

  Labels of(Benchmark run) {
    Labels set =
        Labels.of("tool", limits.text(run.tool(), event))
            .with("tag", limits.optionalText(run.tag(), event))
            .with("workload", limits.optionalText(run.workload(), event))
            .with("concurrency", text(run.concurrency()))
            .with(
                "request_rate",
                run.requestRate() == null ? null : LabelText.number(run.requestRate()));
    return bound(
        set,
        OTHER_BENCHMARK,
        ModelSeries::benchmarks,
        () -> limits.admitsDetail(Usage.BENCHMARK, event));
  }

  boolean admitsHistogram(int size) {
    return limits.admitsHistogram(size, event);
  }

  private static @Nullable String text(@Nullable Long number) {
    return number == null ? null : number.toString();
  }

  private Labels bound(
      Labels set,
      Labels overflow,
      Function<ModelSeries, LabelSets<?>> sets,
      BooleanSupplier inBudget) {
    if (sets.apply(series).has(set)) {
      return set;
    }
    int used = models.all().stream().mapToInt(model -> sets.apply(model).size()).sum();
    return limits.admitsSet(used, event) && inBudget.getAsBoolean() ? set : overflow;
  }
}
