package tokentail.exporter.metrics;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.InFlight;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.PrefillBatch;
import tokentail.events.Probe;
import tokentail.events.Request;
import tokentail.exporter.incidents.Moment;
import tokentail.exporter.incidents.Place;
import tokentail.exporter.story.Column;
import tokentail.exporter.story.Reading;
import tokentail.exporter.story.Story;

/** A server or a result file: takes its events to the series that they feed. */
final class Server {
  private static final long STOPPED_KEPT_MILLIS = 10 * 60_000;

  /** So that a nightly or weekly run still has the earlier ones to be held against. */
  private static final int LATEST_RUN_KEPT_TIMES = 8;

  private Labels labels = Labels.NONE;
  private String file = "";
  private long seenAtMillis;
  private long heardAtMillis;
  private TokenBasis tokenBasis = TokenBasis.RESULTS;
  private boolean stale;
  private final Life life = new Life();
  private final Takeover takeover = new Takeover();
  private final Models models = new Models();

  private Story story = Story.recent();
  private @Nullable PartitionClock partitionClock;
  @JsonIgnore private @Nullable Follower follower;

  static Server withLabels(Labels labels, @Nullable Follower follower) {
    Server server = new Server();
    server.follower = follower;
    server.story = follower == null ? server.story : follower.story();
    server.labels = labels;
    return server;
  }

  /** The source's own labels. */
  Labels labels() {
    return labels;
  }

  Models models() {
    return models;
  }

  String file() {
    return file;
  }

  @Nullable PartitionClock partitionClock() {
    return partitionClock;
  }

  /** From now on, its time is its partition's and not its host's. */
  PartitionClock keepOwnTime(long ownMillis) {
    if (partitionClock == null) {
      partitionClock = PartitionClock.at(seenAtMillis, ownMillis);
    }
    return partitionClock;
  }

  /** Says that another host has it now, under these labels. */
  void movedTo(Labels source, long ownMillis) {
    keepOwnTime(ownMillis).setReleased(false);
    models.all().forEach(ModelSeries::renamed);
    if (follower != null) {
      follower.movedTo(source);
    }
  }

  /** Takes over what was learnt of the same server under its last host. */
  void learnFrom(Server earlier) {
    for (ModelSeries series : models.all()) {
      earlier.models.all().stream()
          .filter(old -> old.is(series.engineName(), series.model()))
          .forEach(old -> series.detector().recall(old.detector().learnt()));
    }
  }

  void apply(Observation event, Host host, Judging judging, Limits limits) {
    seenAtMillis = judging.moment().readAtMillis();
    heardAtMillis = judging.moment().ownMillis();
    file = limits.text(event.source().file(), event);
    Place place = new Place(event.timeMillis(), file, event.offset());
    String engineBefore = models.runningEngine();
    boolean workLeft =
        event.body() instanceof Lifecycle
            && models.all().stream().anyMatch(ModelSeries::hasWorkLeft);
    SeriesLabels target = new SeriesLabels(event, models.seriesFor(event, limits), models, limits);
    ModelSeries series = target.series();
    series.followedBy(follower);
    Counting counting = new Counting(this, life, takeover, story);
    Body body = event.body();
    series.saw(
        body instanceof Probe && series.isLogged() ? series.lastEventMillis() : event.timeMillis(),
        event.origin() == Origin.LOG);
    if (event.origin() != Origin.LOG || body instanceof Benchmark) {
      series.belongsTo(limits.optionalText(event.source().collection(), event));
      ResultIntake results =
          new ResultIntake(host, this, requireNonNull(judging.name().get("server")), target);
      if (body instanceof Benchmark run) {
        results.run(run);
      } else if (body instanceof Request request) {
        results.row(request, counting.request(request, place, target, judging));
      } else {
        counting.count(body, place, target, judging);
      }
      return;
    }
    counting.reviseTokenBasis(event, engineBefore, series);
    boolean batch =
        body instanceof DecodeBatch || body instanceof PrefillBatch || body instanceof InFlight;
    // The event may end a stall that began since the last review. Only lines from the engine's own
    // logger are stamped on the same clock as the batch lines.
    reviewStates(batch || body instanceof Lifecycle ? event.timeMillis() : 0, place, judging);
    if (!(body instanceof Probe)) {
      setStale(event.stale() && judging.live(), judging);
    }
    if (batch) {
      series.sawBatch(event.timeMillis());
    }
    if (body instanceof Lifecycle change) {
      takeover.line(change, place, life.isUp(), workLeft, judging, changes(judging));
    } else if (body instanceof Notice notice && notice.kind() == Notice.Kind.FALSE_CRASH) {
      changes(judging).withdrawCrash(follower);
    } else if (body instanceof Probe probe) {
      Lifecycle change = life.probed(probe.outcome(), place);
      if (change != null) {
        changes(judging).change(change, place);
      }
    } else {
      counting.count(body, place, target, judging);
    }
    host.recall(judging.name().get("server"), series);
    String worker = series.workerCalled(event.worker());
    if (!life.isDead() || !batch) {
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
    tell(target, body, worker, judging);
  }

  private void tell(SeriesLabels target, Body body, @Nullable String worker, Judging judging) {
    Observation event = target.event();
    ModelSeries series = target.series();
    long time = event.timeMillis();
    Reading reading = Readings.after(body, time, worker, series, judging.idleAfterMillis());
    if (reading != null) {
      story.add(time, reading);
    } else if (body instanceof Lifecycle change) {
      story.change(
          time, series.model(), target.limits().optionalText(change.version(), event), change);
    }
    story.count(time, Column.REQUESTS, Readings.requests(body, series.engine()));
    story.count(time, Column.FAILED_REQUESTS, Readings.isFailure(body, series.engine()) ? 1 : 0);
    if (follower != null) {
      follower.saw(event, reading);
    }
  }

  private void setStale(boolean now, Judging judging) {
    if (stale || now) {
      stale = now;
      models
          .all()
          .forEach(
              series ->
                  series
                      .detector()
                      .setStale(now, series.subject(labels, judging), judging.moment()));
    }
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
    LifeChanges changes = changes(judging);
    takeover.elapse(stampMillis, judging, changes);
    changes.reviewIncidents(stampMillis, latest);
    if (partitionClock != null) {
      changes.reviewSilence(partitionClock.silentThroughMillis(), latest);
    }
  }

  private LifeChanges changes(Judging judging) {
    return new LifeChanges(life, models, labels, judging);
  }

  TokenBasis tokenBasis() {
    return tokenBasis;
  }

  void countTokensFrom(TokenBasis basis) {
    tokenBasis = basis;
  }

  /** The exporter's own time counts too, for the host's stands still once its agent is gone. */
  boolean isForgotten(long hostMillis, long ownMillis, long forgetAfterMillis) {
    long kept =
        life.state() == ServerState.STOPPED
                || (partitionClock != null && partitionClock.isReleased())
            ? Math.min(STOPPED_KEPT_MILLIS, forgetAfterMillis)
            : forgetAfterMillis;
    long silence = Math.max(hostMillis - seenAtMillis, ownMillis - heardAtMillis);
    return silence > kept
        && (silence / LATEST_RUN_KEPT_TIMES > kept || !models.holdOnlyResultsWithALatestRun());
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

  void ownClockStepped(long millis) {
    heardAtMillis += millis;
    if (partitionClock != null) {
      partitionClock.ownClockStepped(millis);
    }
  }

  void resetCounters() {
    models.all().forEach(ModelSeries::resetCounters);
    story.clear();
  }

  /**
   * Whether it seems to serve only because its lines have stopped coming, or are not being read.
   */
  private boolean isOutOfSight(ModelSeries series, Moment moment, long idleAfterMillis) {
    if (partitionClock == null
        || series.activity(moment.hostMillis(), idleAfterMillis) != ServerState.SERVING) {
      return false;
    }
    long silentThrough = partitionClock.silentThroughMillis();
    return (silentThrough != 0
            && series.activity(silentThrough, idleAfterMillis) != ServerState.SERVING)
        || moment.ownMillis() - Math.max(heardAtMillis, partitionClock.readAtOwnMillis())
            > Host.SILENCE_MILLIS;
  }

  List<ServerView> views(boolean watched, Judging judging) {
    long nowMillis = judging.moment().hostMillis();
    long idleAfterMillis = judging.idleAfterMillis();
    List<ServerView> views = new ArrayList<>(models.all().size());
    for (ModelSeries series : models.all()) {
      boolean unknown =
          !watched
              || (judging.live()
                  && life.state() == null
                  && isOutOfSight(series, judging.moment(), idleAfterMillis));
      views.add(
          series.view(
              judging.name().with(labels),
              file,
              heardAtMillis,
              stale,
              story.view(),
              unknown ? ServerState.UNKNOWN : life.state(),
              watched,
              nowMillis,
              idleAfterMillis));
    }
    return views;
  }
}
