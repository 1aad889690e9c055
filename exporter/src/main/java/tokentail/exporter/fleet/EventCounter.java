package tokentail.exporter.fleet;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.Field;
import tokentail.events.FieldMap;
import tokentail.events.HttpRequest;
import tokentail.events.InFlight;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Preemption;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;
import tokentail.exporter.detect.Moment;
import tokentail.exporter.detect.Place;
import tokentail.exporter.detect.ProcessWatch;
import tokentail.exporter.detect.RequestSpeed;
import tokentail.exporter.labels.Labels;

/** Takes one server's events to its gauges, counters and histograms. */
record EventCounter(TrackedServer server, ProcessWatch process) {
  void count(Body body, Place place, SeriesLabels target, Moment moment) {
    long at = moment.readAtMillis();
    ModelSeries series = target.series();
    if (body instanceof DecodeBatch line) {
      decode(line, place, target, moment);
    } else if (body instanceof PrefillBatch line) {
      progress(place, true, moment);
      Worker worker = worker(target);
      worker.prefill(line, place, at);
      worker.tokens().prefill(line);
      countTokens(
          TokenBasis.BATCH_LINES,
          target,
          null,
          TokenEstimator.promptTokens(line),
          line.cachedTokens());
    } else if (body instanceof InFlight work) {
      progress(place, false, moment);
      worker(target).stalls().inFlight(work, place, at);
    } else if (body instanceof Request request) {
      if (series.engine().reports(EngineKind.Figure.FINISHED_ANSWERS)) {
        series.awaitAnswer();
      }
      request(request, place, target, moment);
    } else if (body instanceof HttpRequest http) {
      http(http, place, target, moment);
    } else if (body instanceof Preemption preemption) {
      series.counters().addPreemptions(preemption.requests());
    } else if (body instanceof Notice notice
        && !process.notice(notice.kind(), place, server, moment)) {
      series.counters().addNotice(notice.kind());
    }
  }

  /** When llama.cpp replaces SGLang under one name, SGLang's batch lines never come again. */
  void reviseTokenBasis(Observation event, @Nullable String engineBefore, ModelSeries series) {
    boolean anotherEngineStarts =
        event.body() instanceof Lifecycle change
            && change.state() == Lifecycle.State.STARTING
            && !Objects.equals(engineBefore, series.engineName());
    if (server.tokenBasis() == TokenBasis.BATCH_LINES
        && (anotherEngineStarts || series.engine().batchLines() == EngineKind.BatchLines.NONE)) {
      server.countTokensFrom(TokenBasis.LOGGED_REQUESTS);
    }
  }

  private void decode(DecodeBatch line, Place place, SeriesLabels target, Moment moment) {
    target.series().sawDecodeLine(line);
    EngineKind engine = target.series().engine();
    if (line.showsProgress(engine)) {
      progress(place, false, moment);
    }
    Worker worker = worker(target);
    worker.decode(line, place, moment.readAtMillis(), engine);
    if (!Worker.isFollowUp(line)) {
      TokenEstimator.Tokens tokens = worker.tokens().decode(line, place.timeMillis(), engine);
      countTokens(TokenBasis.BATCH_LINES, target, tokens.generated(), tokens.prompt(), null);
    }
  }

  /** Returns the labels under which it is counted. */
  Labels request(Request request, Place place, SeriesLabels target, Moment moment) {
    ModelSeries series = target.series();
    boolean logged = target.event().origin() == Origin.LOG;
    if (logged && !request.failed()) {
      progress(place, false, moment);
      series.requestSpeed(RequestSpeed.of(request));
      // Where there are batch lines, they tell how often a busy server prints.
      series.finishedRequest(
          moment.readAtMillis(),
          server.tokenBasis() == TokenBasis.BATCH_LINES ? null : request.durationSeconds());
    }
    if (logged) {
      server.count(
          target,
          Tallied.REQUESTS,
          series.engine().printsBatches() || server.hasScrapedRequests() ? 0 : 1);
      boolean counts = request.failed() && series.failures().isNew(false, moment.readAtMillis());
      server.count(target, Tallied.FAILED_REQUESTS, counts ? 1 : 0);
      if (request.failed()) {
        series.workers().values().forEach(worker -> worker.stalls().requestFailed());
      }
    }
    Labels set = target.of(request);
    if (!logged || request.failed() || !server.hasScrapedRequests()) {
      series.counters().requests(set).add(request, target::admitsHistogram);
    }
    countTokens(
        logged ? TokenBasis.LOGGED_REQUESTS : TokenBasis.RESULTS,
        target,
        request.completionTokens(),
        request.promptTokens(),
        request.cachedTokens());
    return set;
  }

  /** A 4xx answer is the client's mistake, and the model did no work for it. */
  private void http(HttpRequest http, Place place, SeriesLabels target, Moment moment) {
    ModelSeries series = target.series();
    process.sawHttp(http);
    if (series.engine().printsBatches()
        && http.status() >= 500
        && http.isInference()
        && series.failures().isNew(true, moment.readAtMillis())) {
      server.count(target, Tallied.FAILED_REQUESTS, 1);
    }
    series.counters().addHttpRequest(target.of(http));
    if (series.engine().reports(EngineKind.Figure.FINISHED_ANSWERS) && http.isInference()) {
      boolean failed = http.status() >= 500;
      if ((failed || http.status() < 300) && !series.takeAnswer()) {
        request(
            Request.of(
                new FieldMap()
                    .with(Field.DURATION_SECONDS, http.durationSeconds())
                    .with(Field.FAILED, failed)),
            place,
            target,
            moment);
      }
    }
  }

  private void progress(Place place, boolean onlyPrefill, Moment moment) {
    process.progress(place, onlyPrefill, server, moment);
  }

  private static Worker worker(SeriesLabels target) {
    return target.series().workers().getOrAdd(target.worker(), Worker::new);
  }

  void countTokens(
      TokenBasis basis,
      SeriesLabels target,
      @Nullable Number generated,
      @Nullable Number prompt,
      @Nullable Number cached) {
    if (basis.compareTo(server.tokenBasis()) >= 0) {
      server.countTokensFrom(basis);
      target.series().counters().addTokens(generated, prompt, cached);
      if (basis != TokenBasis.RESULTS) {
        // A batch line's prompt tokens leave out the cached ones, and a request's include them.
        double fromCache = cached == null ? 0 : cached.doubleValue();
        server.count(
            target, Tallied.GENERATED_TOKENS, generated == null ? 0 : generated.doubleValue());
        server.count(
            target,
            Tallied.PROMPT_TOKENS,
            (prompt == null ? 0 : prompt.doubleValue())
                + (basis == TokenBasis.BATCH_LINES ? fromCache : 0));
        server.count(target, Tallied.CACHED_TOKENS, fromCache);
      }
    }
  }
}
