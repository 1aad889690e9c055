package tokentail.exporter.fleet;

import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.InFlight;
import tokentail.events.Lifecycle;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Pause;
import tokentail.events.Preemption;
import tokentail.events.PrefillBatch;
import tokentail.events.Probe;
import tokentail.events.Request;
import tokentail.events.Scrape;
import tokentail.exporter.detect.Moment;
import tokentail.exporter.detect.Place;
import tokentail.exporter.detect.ProcessWatch;

/** Takes one event of a server to its process, its counters and its detector. */
record EventIntake(
    TrackedServer server,
    ProcessWatch process,
    Models models,
    Moment moment,
    boolean live,
    Limits limits) {
  void take(Observation event) {
    take(event, null);
  }

  /** Takes an event, or a line that stands for a scrape. */
  private void take(Observation event, @Nullable Scrape from) {
    Body body = event.body();
    Place place = new Place(event.timeMillis(), server.file(), event.offset());
    if (body instanceof Lifecycle change
        && change.state() == Lifecycle.State.STARTING
        && models.lastLogged() != null) {
      process.beforeStart(place, server, moment);
    }
    String engineBefore = models.runningEngine();
    boolean workLeft =
        body instanceof Lifecycle && models.all().stream().anyMatch(ModelSeries::hasWorkLeft);
    ModelSeries series = server.seriesFor(event, limits);
    series.judgeAt(moment.readAtMillis());
    SeriesLabels target = new SeriesLabels(event, series, models, limits);
    EventCounter counter = new EventCounter(server, process);
    series.saw(
        body instanceof Probe && series.isLogged() ? series.lastEventMillis() : event.timeMillis(),
        event.origin() == Origin.LOG);
    if (event.origin() != Origin.LOG || body instanceof Benchmark) {
      takeResult(target, counter, place);
      return;
    }
    if (body instanceof Scrape scrape) {
      takeScrape(scrape, target, counter, place);
      return;
    }
    counter.reviseTokenBasis(event, engineBefore, series);
    boolean batch =
        body instanceof DecodeBatch || body instanceof PrefillBatch || body instanceof InFlight;
    // The event may end a stall that began since the last review. Only lines from the engine's own
    // logger are stamped on the same clock as the batch lines.
    server.reviewProcess(
        batch || body instanceof Lifecycle ? event.timeMillis() : 0, place, moment);
    boolean wasPlain = server.isPlain();
    if (!(body instanceof Probe)) {
      server.setStale(event.stale() && live, moment);
    }
    if (batch) {
      series.sawBatch(event.timeMillis(), from != null);
    }
    if (batch || body instanceof Request) {
      series.stampLag().line(event.timeMillis(), moment.readAtMillis());
    }
    if (body instanceof Lifecycle change) {
      series.started(change, limits.optionalText(change.version(), event));
      process.lifecycle(change, place, workLeft, server, moment);
    } else if (body instanceof Pause pause) {
      process.pause(pause, place, server, moment);
    } else if (body instanceof Probe probe) {
      process.probed(probe.outcome(), place, server, moment);
    } else {
      counter.count(body, place, target, moment);
    }
    server.host().recall(server.name(), series);
    String worker = series.workerCalled(event.worker());
    // Tokens that are counted only when a request ends show no speed.
    if ((!process.isDead() || !batch)
        && (from == null || from.reportsProgress() || body instanceof Preemption)) {
      series.detector().observe(body, place, worker, series.engine(), series.subject(), moment);
    }
    if (!wasPlain || !server.isPlain()) {
      server.reviewProcess(0, place, moment);
    }
    server.tell(target, worker);
  }

  private void takeScrape(Scrape scrape, SeriesLabels target, EventCounter counter, Place place) {
    for (Body line : server.scrapes().take(scrape, counter, target, place, moment)) {
      take(target.event().withBody(line), scrape);
    }
    server.listener().saw(target.event(), null);
  }

  private void takeResult(SeriesLabels target, EventCounter counter, Place place) {
    Observation event = target.event();
    target.series().belongsTo(limits.optionalText(event.source().collection(), event));
    ResultIntake results = new ResultIntake(server, target);
    if (event.body() instanceof Benchmark run) {
      results.run(run);
    } else if (event.body() instanceof Request request) {
      results.row(request, counter.request(request, place, target, moment));
    } else {
      counter.count(event.body(), place, target, moment);
    }
  }
}
