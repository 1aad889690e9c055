package tokentail.exporter.metrics;

import static java.util.Objects.requireNonNullElse;
import static tokentail.exporter.metrics.Limits.OTHER;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.HttpRequest;
import tokentail.events.Lifecycle;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Preemption;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;
import tokentail.exporter.incidents.IncidentKind;
import tokentail.exporter.incidents.Place;
import tokentail.exporter.incidents.RequestSpeed;

/** A server or a result file: takes its events to the series that they feed. */
final class Server {
  /**
   * What tokens are counted from. An engine that prints both batch lines and requests tells of each
   * token twice, so once a later basis has been seen, the earlier ones are ignored.
   */
  private enum TokenBasis {
    @JsonEnumDefaultValue
    RESULTS,
    LOGGED_REQUESTS,
    BATCH_LINES
  }

  private static final long STOPPED_KEPT_MILLIS = 10 * 60_000;
  private static final Labels OTHER_WORKER = Labels.of("worker", OTHER);
  private static final Labels OTHER_HTTP =
      Labels.of("method", OTHER).with("path", OTHER).with("status", OTHER);
  private static final Labels OTHER_BENCHMARK = Labels.of("tool", OTHER).with("tag", OTHER);

  private Labels labels = Labels.NONE;
  private String file = "";
  private long seenAtMillis;
  private long heardAtMillis;
  private TokenBasis tokenBasis = TokenBasis.RESULTS;
  private boolean stale;
  private final Life life = new Life();
  private final Models models = new Models();

  static Server withLabels(Labels labels) {
    Server server = new Server();
    server.labels = labels;
    return server;
  }

  /** The source's own labels. */
  Labels labels() {
    return labels;
  }

  String file() {
    return file;
  }

  void apply(Observation event, Host host, Judging judging, Limits limits) {
    long at = judging.moment().readAtMillis();
    seenAtMillis = at;
    heardAtMillis = judging.moment().ownMillis();
    file = limits.text(event.source().file(), event);
    Place place = new Place(event.timeMillis(), file, event.offset());
    String engineBefore = models.runningEngine();
    ModelSeries series = models.seriesFor(event, limits);
    series.saw(event.timeMillis(), event.origin() == Origin.LOG);
    if (event.origin() != Origin.LOG) {
      count(event, place, series, judging, limits);
      return;
    }
    reviseTokenBasis(event, engineBefore, series);
    Body body = event.body();
    boolean batch = body instanceof DecodeBatch || body instanceof PrefillBatch;
    // The event may end a stall that began since the last review. Only lines from the engine's own
    // logger are stamped on the same clock as the batch lines.
    reviewStates(batch || body instanceof Lifecycle ? event.timeMillis() : 0, place, judging);
    boolean nowStale = event.stale() && judging.live();
    if (stale != nowStale || nowStale) {
      stale = nowStale;
      models
          .all()
          .forEach(
              each ->
                  each.detector().setStale(stale, each.subject(labels, judging), judging.moment()));
    }
    if (batch) {
      series.sawBatch(event.timeMillis());
    }
    count(event, place, series, judging, limits);
    host.recall(judging.name().get("server"), series);
    if (!life.isDead() || !batch) {
      String worker = series.workerCalled(event.worker());
      series
          .detector()
          .observe(
              body,
              place,
              worker,
              series.engine(),
              series.subject(labels, judging),
              judging.moment());
    }
    reviewStates(0, place, judging);
  }

  /** Lets time pass for the detectors. */
  void review(Judging judging) {
    for (ModelSeries series : models.all()) {
      if (series.isLogged()) {
        series.detector().review(series.subject(labels, judging), judging.moment());
      }
    }
    ModelSeries last = models.lastLogged();
    if (last != null) {
      reviewStates(0, new Place(last.lastEventMillis(), file, 0), judging);
    }
  }

  private void reviewStates(long stampMillis, Place latest, Judging judging) {
    StateIncidents.review(life, models, labels, stampMillis, latest, judging);
  }

  private void count(
      Observation event, Place place, ModelSeries series, Judging judging, Limits limits) {
    long at = judging.moment().readAtMillis();
    Body body = event.body();
    if (body instanceof DecodeBatch line) {
      decode(line, event, place, series, judging, limits);
    } else if (body instanceof PrefillBatch line) {
      progress(event, judging);
      Worker worker = worker(event, series, limits);
      worker.prefill(line, place, at);
      worker.tokens().prefill(line);
      countTokens(TokenBasis.BATCH_LINES, series, null, line.newTokens(), line.cachedTokens());
    } else if (body instanceof Request request) {
      request(request, event, series, judging, limits);
    } else if (body instanceof HttpRequest http) {
      Labels set =
          Labels.of("method", limits.text(http.method(), event))
              .with("path", limits.text(http.path(), event))
              .with("status", Integer.toString(http.status()));
      series
          .counters()
          .addHttpRequest(
              bound(set, OTHER_HTTP, series, s -> s.counters().httpSets(), event, limits));
    } else if (body instanceof Preemption preemption) {
      series.counters().addPreemptions(preemption.requests());
    } else if (body instanceof Lifecycle change) {
      if (life.change(change, at, place)) {
        models.all().forEach(ModelSeries::restart);
        interruptDetectors(judging);
      } else if (life.isDead()) {
        interruptDetectors(judging);
      }
      if (change.state() == Lifecycle.State.CRASHED) {
        models
            .all()
            .forEach(each -> each.detector().leave(IncidentKind.CRASHED, event.timeMillis()));
        series.counters().addCrash(requireNonNullElse(change.reason(), Lifecycle.Reason.EXCEPTION));
      }
    } else if (body instanceof Benchmark run) {
      benchmark(run, event, series, limits);
    }
  }

  /** When llama.cpp replaces SGLang under one name, SGLang's batch lines never come again. */
  private void reviseTokenBasis(
      Observation event, @Nullable String engineBefore, ModelSeries series) {
    boolean anotherEngineStarts =
        event.body() instanceof Lifecycle change
            && change.state() == Lifecycle.State.STARTING
            && !Objects.equals(engineBefore, series.engineName());
    if (tokenBasis == TokenBasis.BATCH_LINES
        && (anotherEngineStarts || series.engine().batchLines() == EngineKind.BatchLines.NONE)) {
      tokenBasis = TokenBasis.LOGGED_REQUESTS;
    }
  }

  private void decode(
      DecodeBatch line,
      Observation event,
      Place place,
      ModelSeries series,
      Judging judging,
      Limits limits) {
    EngineKind engine = series.engine();
    if (Worker.isProgress(line, engine)) {
      progress(event, judging);
    }
    Worker worker = worker(event, series, limits);
    worker.decode(line, place, judging.moment().readAtMillis(), engine);
    if (!Worker.isFollowUp(line)) {
      TokenEstimator.Tokens tokens = worker.tokens().decode(line, event.timeMillis(), engine);
      countTokens(TokenBasis.BATCH_LINES, series, tokens.generated(), tokens.prompt(), null);
    }
  }

  private void request(
      Request request, Observation event, ModelSeries series, Judging judging, Limits limits) {
    boolean logged = event.origin() == Origin.LOG;
    if (logged && !request.failed()) {
      progress(event, judging);
      series.requestSpeed(RequestSpeed.of(request));
      // Where there are batch lines, they tell how often a busy server prints.
      series.finishedRequest(
          judging.moment().readAtMillis(),
          tokenBasis == TokenBasis.BATCH_LINES ? null : request.durationSeconds());
    }
    Labels origin = Labels.of("origin", event.origin().toString());
    Labels set =
        origin
            .with("tag", limits.optionalText(request.tag(), event))
            .with("workload", limits.optionalText(request.workload(), event))
            .with("concurrency", text(request.concurrency()));
    Labels bounded =
        bound(
            set, origin.with("tag", OTHER), series, s -> s.counters().requestSets(), event, limits);
    series.counters().requests(bounded).add(request);
    countTokens(
        logged ? TokenBasis.LOGGED_REQUESTS : TokenBasis.RESULTS,
        series,
        request.completionTokens(),
        request.promptTokens(),
        request.cachedTokens());
  }

  private void benchmark(Benchmark run, Observation event, ModelSeries series, Limits limits) {
    Labels set =
        Labels.of("tool", limits.text(run.tool(), event))
            .with("tag", limits.optionalText(run.tag(), event))
            .with("concurrency", text(run.concurrency()))
            .with(
                "request_rate",
                run.requestRate() == null ? null : LabelText.number(run.requestRate()));
    Labels bounded = bound(set, OTHER_BENCHMARK, series, ModelSeries::benchmarks, event, limits);
    series.benchmarks().getOrAdd(bounded, BenchmarkRuns::new).add(run);
  }

  private static @Nullable String text(@Nullable Long number) {
    return number == null ? null : number.toString();
  }

  private void progress(Observation event, Judging judging) {
    if (life.progress(judging.moment().readAtMillis(), event.timeMillis())) {
      models.all().forEach(ModelSeries::restart);
    }
  }

  private void interruptDetectors(Judging judging) {
    models
        .all()
        .forEach(
            series -> series.detector().restart(series.subject(labels, judging), judging.moment()));
  }

  private Worker worker(Observation event, ModelSeries series, Limits limits) {
    Labels name = Labels.of("worker", limits.optionalText(event.worker(), event));
    return series
        .workers()
        .getOrAdd(
            bound(name, OTHER_WORKER, series, ModelSeries::workers, event, limits), Worker::new);
  }

  private void countTokens(
      TokenBasis basis,
      ModelSeries series,
      @Nullable Number generated,
      @Nullable Number prompt,
      @Nullable Number cached) {
    if (basis.compareTo(tokenBasis) >= 0) {
      tokenBasis = basis;
      series.counters().addTokens(generated, prompt, cached);
    }
  }

  /** The limit on label sets is the server's, so all of its models share it. */
  private Labels bound(
      Labels set,
      Labels overflow,
      ModelSeries series,
      Function<ModelSeries, LabelSets<?>> sets,
      Observation event,
      Limits limits) {
    if (sets.apply(series).has(set)) {
      return set;
    }
    int used = models.all().stream().mapToInt(model -> sets.apply(model).size()).sum();
    return limits.admitsSet(used, event) ? set : overflow;
  }

  /** The exporter's own time counts too, for the host's stands still once its agent is gone. */
  boolean isForgotten(long hostMillis, long ownMillis, long forgetAfterMillis) {
    long kept =
        life.state() == ServerState.STOPPED
            ? Math.min(STOPPED_KEPT_MILLIS, forgetAfterMillis)
            : forgetAfterMillis;
    return Math.max(hostMillis - seenAtMillis, ownMillis - heardAtMillis) > kept;
  }

  /** A stopped server is soon forgotten, but may be about to start again with the same model. */
  void leaveLearntWith(Host host, String name) {
    if (life.state() == ServerState.STOPPED) {
      models.all().forEach(series -> host.keep(name, series, heardAtMillis));
    }
  }

  void postponeForgetting(long millis) {
    seenAtMillis += millis;
    heardAtMillis += millis;
  }

  void resetCounters() {
    models.all().forEach(ModelSeries::resetCounters);
  }

  List<ServerView> views(Labels name, boolean watched, long nowMillis, long idleAfterMillis) {
    ServerState imposed = watched ? life.state() : ServerState.UNKNOWN;
    List<ServerView> views = new ArrayList<>(models.all().size());
    for (ModelSeries series : models.all()) {
      views.add(
          series.view(
              name.with(labels), file, heardAtMillis, stale, imposed, nowMillis, idleAfterMillis));
    }
    return views;
  }
}
