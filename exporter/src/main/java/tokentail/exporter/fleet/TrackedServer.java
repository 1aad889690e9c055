package tokentail.exporter.fleet;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.EngineKind;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.events.Observation;
import tokentail.events.Probe;
import tokentail.events.Scrape;
import tokentail.exporter.advice.Evidence;
import tokentail.exporter.advice.Symptoms;
import tokentail.exporter.detect.IncidentChange;
import tokentail.exporter.detect.Moment;
import tokentail.exporter.detect.OwnersModels;
import tokentail.exporter.detect.Place;
import tokentail.exporter.detect.ProcessWatch;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.detect.Subject;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.labels.Pod;
import tokentail.exporter.story.LoadSample;
import tokentail.exporter.story.Story;

/** The state of a server or a result file. An {@link EventIntake} changes it for each event. */
final class TrackedServer implements ProcessWatch.Server {
  private static final long STOPPED_KEPT_MILLIS = 10 * 60_000;

  /** So that a nightly or weekly run still has the earlier ones to be held against. */
  private static final int LATEST_RUN_KEPT_TIMES = 8;

  /**
   * Kubernetes restarts a crashed container within five minutes, so a pod that stays silent has
   * been deleted.
   */
  private static final long CRASHED_POD_KEPT_MILLIS = 15 * 60_000;

  private Labels labels = Labels.NONE;
  private String file = "";
  private long seenAtMillis;
  private long heardAtMillis;
  private TokenBasis tokenBasis = TokenBasis.RESULTS;
  private boolean stale;
  @JsonUnwrapped private final ProcessWatch process = new ProcessWatch();
  private final Models models = new Models();

  private Story story = Story.recent();
  private Symptoms symptoms = Symptoms.recent();
  private @Nullable PartitionClock partitionClock;
  private @Nullable ScrapeIntake scrapes;

  /** Whether it is known only by its metrics, and those cannot be reached. */
  private boolean unreachable;

  @JsonIgnore private @Nullable Placement placement;

  @JsonIgnore private @Nullable Pod pod;

  /**
   * In a report, when its log ended. Nothing is known of it after that, whatever other logs say.
   */
  @JsonIgnore private long endMillis = Long.MAX_VALUE;

  /** What the listener was last told. */
  @JsonIgnore private @Nullable ServerState toldState;

  @JsonIgnore private @Nullable Subject toldSubject;

  static TrackedServer of(Labels labels, Placement placement) {
    TrackedServer server = new TrackedServer();
    server.labels = labels;
    server.story = placement.listener().story();
    server.symptoms = placement.listener().symptoms();
    server.place(placement);
    return server;
  }

  void place(Placement now) {
    placement = now;
    models.all().forEach(series -> series.place(now));
    readsFrom(file);
  }

  long endMillis() {
    return endMillis;
  }

  void endsAt(Moment moment) {
    endMillis = moment.hostMillis();
    models().forEach(series -> series.detector().conclude(series.subject(), moment));
    listener().logEnded();
  }

  private Placement placement() {
    return requireNonNull(placement);
  }

  Host host() {
    return placement().host();
  }

  String name() {
    return placement().name();
  }

  ServerListener listener() {
    return placement().listener();
  }

  @Override
  public long idleAfterMillis() {
    return placement().criteria().idleAfterMillis();
  }

  @Override
  public ModelSeries running() {
    return requireNonNull(models.lastLogged());
  }

  void addTo(Usage usage) {
    models.addTo(usage);
  }

  /** The source's own labels. */
  Labels labels() {
    return labels;
  }

  @Override
  public List<ModelSeries> models() {
    return models.all();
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

  /** Says that another host has it now. */
  void movedTo(Placement now, long ownMillis) {
    keepOwnTime(ownMillis).setReleased(false);
    place(now);
    listener().movedTo(now.source());
  }

  /** Takes over what was learnt of the same server under its last host. */
  void learnFrom(TrackedServer earlier) {
    for (ModelSeries series : models.all()) {
      earlier.models.all().stream()
          .filter(old -> old.is(series.engineName(), series.model()))
          .forEach(old -> series.detector().recall(old.detector().learnt()));
    }
  }

  /** Says which file its next events are from. */
  void readsFrom(String label) {
    file = label;
    pod = Pod.of(name(), file);
    models.all().forEach(series -> series.runsIn(pod));
  }

  void apply(Observation event, Moment moment, boolean live, Limits limits) {
    unreachable = event.body() instanceof Notice notice && notice.kind() == Notice.Kind.UNREACHABLE;
    if (scrapes != null && !(event.body() instanceof Scrape || event.body() instanceof Probe)) {
      scrapes.sawLog(this, moment.readAtMillis());
    }
    seenAtMillis = moment.readAtMillis();
    heardAtMillis = moment.ownMillis();
    endMillis = Long.MAX_VALUE;
    new EventIntake(this, process, models, moment, live, limits).take(event);
  }

  ModelSeries seriesFor(Observation event, Limits limits) {
    ModelSeries series = models.seriesFor(event, placement(), limits);
    series.runsIn(pod);
    return series;
  }

  /** It is made for the first reading of the server's own metrics. */
  ScrapeIntake scrapes() {
    scrapes = scrapes == null ? new ScrapeIntake() : scrapes;
    return scrapes;
  }

  boolean hasScrapedRequests() {
    return scrapes != null && scrapes.countsRequests();
  }

  /**
   * Whether it is running with no incident open. A line that leaves it so calls for no further
   * review.
   */
  boolean isPlain() {
    for (ModelSeries series : models()) {
      if (series.detector().hasOpenIncident()) {
        return false;
      }
    }
    return process.state() == null && !stale;
  }

  /** Adds an event that has been applied to its story and its symptoms, and tells the listener. */
  void tell(SeriesLabels target, @Nullable String worker) {
    Observation event = target.event();
    Body body = event.body();
    ModelSeries series = target.series();
    long time = event.timeMillis();
    LoadSample load = LoadSampler.after(body, time, worker, series, idleAfterMillis());
    if (load != null) {
      // A mean over all the workers would hide one that is slow.
      story.add(time, load, !series.detector().hasSlowerWorkerThan(worker));
    } else if (body instanceof Lifecycle change) {
      story.change(
          time, series.model(), target.limits().optionalText(change.version(), event), change);
    }
    count(
        target,
        Tallied.REQUESTS,
        hasScrapedRequests() ? 0 : LoadSampler.requests(body, series.engine()));
    symptoms.observe(
        body,
        time,
        series.engine(),
        Math.max(1, series.workers().size()),
        series.subject().group());
    listener().saw(event, load);
  }

  void count(SeriesLabels target, Tallied what, double amount) {
    if (amount > 0) {
      long time = target.event().timeMillis();
      if (what.column != null) {
        story.count(time, what.column, amount);
      }
      listener().counted(time, target.series().model(), what, amount);
    }
  }

  void setStale(boolean now, Moment moment) {
    if (stale || now) {
      stale = now;
      models().forEach(series -> series.detector().setStale(now, series.subject(), moment));
    }
  }

  /** Lets time pass for the detectors, and tells the listener if the state has changed. */
  void review(Moment moment) {
    for (ModelSeries series : models()) {
      if (series.isLogged()) {
        series.judgeAt(moment.hostMillis());
        series.detector().review(series.subject(), moment);
      }
    }
    ModelSeries last = models.lastLogged();
    if (last == null) {
      return;
    }
    Place latest = new Place(last.lastEventMillis(), file, 0);
    if (pod != null) {
      reviewPod(pod, last, latest, moment);
    }
    reviewProcess(0, latest, moment);
    ServerState imposed = unreachable ? ServerState.UNKNOWN : process.state();
    ServerState state =
        imposed != null ? imposed : last.activity(moment.hostMillis(), idleAfterMillis());
    if (state != toldState || !last.subject().equals(toldSubject)) {
      toldState = state;
      toldSubject = last.subject();
      listener().stateChanged(moment.hostMillis(), last.labels(), state);
    }
  }

  private void reviewPod(Pod own, ModelSeries last, Place latest, Moment moment) {
    OwnersModels owners = placement().criteria().peers().ownersModels();
    String model = last.model();
    if (model != null && !process.isDead() && !stale) {
      owners.note(own, model, moment.ownMillis());
    } else if (model == null && process.state() == null) {
      String inherited = owners.of(own, moment.ownMillis());
      if (inherited != null) {
        last.name(last.engineName(), inherited);
      }
    }
    // When kubelet's own file is read, its removal tells of the pod's.
    boolean shipped = !file.contains(own.name());
    long readThrough =
        Math.max(
            moment.hostMillis(), partitionClock == null ? 0 : partitionClock.silentThroughMillis());
    if (shipped
        && process.state() == ServerState.CRASHED
        && readThrough - seenAtMillis > CRASHED_POD_KEPT_MILLIS) {
      process.giveUp(latest, this, moment);
    }
  }

  void reviewProcess(long stampMillis, Place latest, Moment moment) {
    long silentThrough = partitionClock == null ? 0 : partitionClock.silentThroughMillis();
    process.review(stampMillis, silentThrough, latest, this, moment);
  }

  /** Says that the fleet watches it no longer. */
  void abandon() {
    models().forEach(series -> series.close(IncidentChange.ABANDONED, series.lastEventMillis()));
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
        process.state() == ServerState.STOPPED
                || (partitionClock != null && partitionClock.isReleased())
            ? Math.min(STOPPED_KEPT_MILLIS, forgetAfterMillis)
            : forgetAfterMillis;
    long silence = Math.max(hostMillis - seenAtMillis, ownMillis - heardAtMillis);
    return silence > kept
        && (silence / LATEST_RUN_KEPT_TIMES > kept || !models.holdOnlyResultsWithALatestRun());
  }

  /** A stopped server is soon forgotten, but may be about to start again with the same model. */
  void leaveLearntWithItsHost() {
    if (process.state() == ServerState.STOPPED) {
      models.all().forEach(series -> host().keep(name(), series, heardAtMillis));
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
    symptoms.clear();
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

  List<ServerView> views(boolean watched, boolean live, Moment moment) {
    long nowMillis = moment.hostMillis();
    long idleAfterMillis = idleAfterMillis();
    List<ServerView> views = new ArrayList<>(models.all().size());
    for (ModelSeries series : models.all()) {
      boolean unknown =
          !watched
              || unreachable
              || (live && process.state() == null && isOutOfSight(series, moment, idleAfterMillis));
      views.add(
          series.view(
              file,
              heardAtMillis,
              stale,
              story.view(),
              series.equals(models.lastLogged()) && !stale && !process.isDead()
                  ? symptoms.evidence(EngineKind.of(series.engineName()))
                  : Evidence.NONE,
              unknown ? ServerState.UNKNOWN : process.state(),
              watched,
              nowMillis,
              idleAfterMillis));
    }
    return views;
  }
}
