package tokentail.exporter.fleet;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonSetter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.Lifecycle;
import tokentail.events.text.Urls;
import tokentail.exporter.advice.Evidence;
import tokentail.exporter.detect.Cadence;
import tokentail.exporter.detect.Detector;
import tokentail.exporter.detect.IncidentChange;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.detect.Place;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.detect.StallWatch;
import tokentail.exporter.detect.Subject;
import tokentail.exporter.detect.WatchedModel;
import tokentail.exporter.labels.LabelSets;
import tokentail.exporter.labels.LabelText;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.labels.Pod;
import tokentail.exporter.results.BenchmarkRuns;
import tokentail.exporter.results.BenchmarkView;
import tokentail.exporter.results.FileRows;
import tokentail.exporter.results.ResultsView;
import tokentail.exporter.story.StoryView;

/** What a server or a result file holds for one engine and model. */
final class ModelSeries implements WatchedModel {
  private static final int MOST_UNANSWERED = 256;

  private @Nullable String engine;
  private @Nullable String model;
  private @Nullable String version;
  private boolean logged;
  private final FailureCount failures = new FailureCount();

  /** Its server's, which follows from the server's name and file. */
  @JsonIgnore private @Nullable Pod pod;

  /** Whether the latest decode line gave the period of its timer. */
  private boolean onATimer;

  /** Whether its load comes from its own metrics, which are read on a timer whatever the engine. */
  private boolean scraped;

  private long lastEventMillis;
  private Counters counters = new Counters();
  private final Cadence finishing = new Cadence();
  private final LabelSets<Worker> workers = new LabelSets<>();
  private final LabelSets<BenchmarkRuns> benchmarks = new LabelSets<>();
  private final FileRows rows = new FileRows();

  /** Names the result files among which like runs are sought. */
  private @Nullable String collection;

  private final Detector detector = new Detector();
  private long lastBatchMillis;
  private final StampLag stampLag = new StampLag();

  /**
   * How many requests have been counted whose access lines are still to come. It is null in state
   * that release 0.1.0 saved, where there may be one.
   */
  private @Nullable Integer unanswered;

  private @Nullable Double requestSpeedTps;

  /** Follows from the labels and the objectives, so it is worked out again after a restore. */
  @JsonIgnore private @Nullable Subject subject;

  @JsonIgnore private @Nullable Placement placement;
  @JsonIgnore private long judgedAtMillis;

  /** State from 0.2.0 may have a URL's credentials in the name. */
  @JsonSetter("model")
  void restoreModel(String stored) {
    model = Urls.withoutCredentials(stored);
  }

  void place(Placement now) {
    if (subject != null) {
      subject.retire();
    }
    placement = now;
    subject = null;
  }

  @Override
  public Subject subject() {
    if (subject == null) {
      Placement server = requireNonNull(placement);
      Labels all = identity().with(labels());
      subject =
          new Subject(
              server.source(),
              all::getOrEmpty,
              server.criteria(),
              judgedAtMillis,
              (change, incident) -> server.listener().incident(change, model, incident));
    }
    return subject;
  }

  /** Takes up the objectives that hold at a time. */
  void judgeAt(long millis) {
    judgedAtMillis = Math.max(judgedAtMillis, millis);
    Subject old = subject;
    if (old != null && !old.isCurrent(requireNonNull(placement).criteria(), judgedAtMillis)) {
      subject = null;
      old.giveWayTo(subject());
    }
  }

  /** Those of its server, and {@code engine} and {@code model}. */
  Labels labels() {
    return requireNonNull(placement).source().with("engine", engine).with("model", model);
  }

  /** Its version and its place on Kubernetes, as far as the source has no labels of those names. */
  private Labels identity() {
    Labels identity = (pod == null ? Labels.NONE : pod.labels()).with("version", version);
    for (String name : labels().names()) {
      identity = identity.without(name);
    }
    return identity;
  }

  void runsIn(@Nullable Pod now) {
    if (!Objects.equals(pod, now)) {
      pod = now;
      subject = null;
    }
  }

  /** A start that names no version may be of another. */
  void started(Lifecycle change, @Nullable String named) {
    if (named != null || change.state() == Lifecycle.State.STARTING) {
      version = named;
      subject = null;
    }
  }

  StampLag stampLag() {
    return stampLag;
  }

  FailureCount failures() {
    return failures;
  }

  /** Says that the fleet drops it. Its open incidents end in the given way. */
  void close(IncidentChange how, long endMillis) {
    if (detector.hasOpenIncident()) {
      detector.close(how, endMillis, subject());
    }
  }

  @Override
  public @Nullable StallWatch findWorker(Predicate<StallWatch> test) {
    for (Worker worker : workers.values()) {
      if (test.test(worker.stalls())) {
        return worker.stalls();
      }
    }
    return null;
  }

  @Override
  public long lastBatchMillis() {
    return lastBatchMillis;
  }

  @Override
  public void countCrash(Lifecycle.Reason reason) {
    counters.addCrash(reason);
  }

  @Override
  public void uncountCrash(Lifecycle.Reason reason) {
    counters.withdrawCrash(reason);
  }

  @Nullable String engineName() {
    return engine;
  }

  @Override
  public EngineKind engine() {
    EngineKind kind = EngineKind.of(engine);
    return scraped || (kind == EngineKind.UNKNOWN && onATimer) ? EngineKind.TIMED : kind;
  }

  void sawDecodeLine(DecodeBatch line) {
    onATimer = line.extra().containsKey(DecodeBatch.INTERVAL);
  }

  @Nullable String model() {
    return model;
  }

  boolean is(@Nullable String engine, @Nullable String model) {
    return Objects.equals(this.engine, engine) && Objects.equals(this.model, model);
  }

  /** Whether these names only add to what is known. */
  boolean couldBe(@Nullable String engine, @Nullable String model) {
    return (this.engine == null || this.engine.equals(engine))
        && (this.model == null || this.model.equals(model));
  }

  void name(@Nullable String engine, @Nullable String model) {
    this.engine = engine;
    this.model = model;
    subject = null;
    if (logged) {
      counters.expect(engine());
    }
  }

  /** Whether a server wrote any of it. What only benchmarks wrote has no state. */
  boolean isLogged() {
    return logged;
  }

  void saw(long timeMillis, boolean fromLog) {
    lastEventMillis = timeMillis;
    if (fromLog && !logged) {
      logged = true;
      counters.expect(engine());
    }
  }

  void finishedRequest(long atMillis, @Nullable Double durationSeconds) {
    finishing.beat(atMillis, durationSeconds == null ? 0 : (long) (durationSeconds * 1000));
  }

  void requestSpeed(@Nullable Double speedTps) {
    requestSpeedTps = speedTps == null ? requestSpeedTps : speedTps;
  }

  @Override
  public Detector detector() {
    return detector;
  }

  /**
   * The label of the worker that an event names. A name that no batch line has shown counts as
   * {@code other} if the workers are at their limit, and otherwise as no worker.
   */
  @Nullable String workerCalled(@Nullable String name) {
    String label = name == null || name.isEmpty() ? null : LabelText.value(name);
    if (label == null || workers.has(Labels.of("worker", label))) {
      return label;
    }
    return workers.has(Labels.of("worker", Limits.OTHER)) ? Limits.OTHER : null;
  }

  boolean hasWorkLeft() {
    return workers.values().stream().anyMatch(worker -> worker.stalls().hasWorkLeft(engine()));
  }

  /** Notes a request that had a record of its own. Its access line is still to come. */
  void awaitAnswer() {
    unanswered = Math.min(MOST_UNANSWERED, unanswered() + 1);
  }

  /** Whether an access line is that of a request which has been counted already. */
  boolean takeAnswer() {
    int before = unanswered();
    unanswered = Math.max(0, before - 1);
    return before > 0;
  }

  private int unanswered() {
    return unanswered != null ? unanswered : counters.okRequests() > 0 ? 1 : 0;
  }

  void sawBatch(long stampMillis, boolean fromScrape) {
    scraped = fromScrape;
    lastBatchMillis = fromScrape ? 0 : stampMillis;
  }

  long lastEventMillis() {
    return lastEventMillis;
  }

  Counters counters() {
    return counters;
  }

  LabelSets<Worker> workers() {
    return workers;
  }

  LabelSets<BenchmarkRuns> benchmarks() {
    return benchmarks;
  }

  FileRows rows() {
    return rows;
  }

  void belongsTo(@Nullable String collection) {
    this.collection = collection;
  }

  boolean isOfOneCollectionWith(ModelSeries other) {
    return collection != null
        && collection.equals(other.collection)
        && is(other.engine, other.model);
  }

  /** Forgets the load of a process that is gone. Counters outlive it. */
  @Override
  public void restart() {
    workers.values().clear();
    finishing.reset();
    unanswered = 0;
    requestSpeedTps = null;
  }

  @Override
  public void resume(Place place, long atMillis) {
    workers.values().forEach(worker -> worker.stalls().resume(place, atMillis));
  }

  void resetCounters() {
    counters = counters.copy(true);
    detector.resetCounts();
    benchmarks.values().forEach(BenchmarkRuns::resetCount);
  }

  /** The view, in the {@code imposed} state if there is one, or else in what its load shows. */
  ServerView view(
      String file,
      long heardAtMillis,
      boolean stale,
      StoryView story,
      Evidence evidence,
      @Nullable ServerState imposed,
      boolean watched,
      long nowMillis,
      long idleAfterMillis) {
    ServerState state = imposed == null ? activity(nowMillis, idleAfterMillis) : imposed;
    boolean unhealthy = imposed == ServerState.UNHEALTHY;
    List<WorkerView> gauges = new ArrayList<>();
    if (logged && (imposed == null || unhealthy || imposed == ServerState.STALLED)) {
      workers.forEach(
          (labels, worker) ->
              gauges.add(worker.view(labels, nowMillis, idleAfterMillis, engine(), unhealthy)));
      if (gauges.isEmpty() && state == ServerState.IDLE && engine().printsBatches()) {
        gauges.add(WorkerView.unused(engine()));
      }
    }
    List<BenchmarkView> results = new ArrayList<>();
    benchmarks.forEach((labels, runs) -> results.add(runs.view(labels)));
    return new ServerView(
        labels(),
        identity(),
        file,
        logged ? state : null,
        lastEventMillis,
        stampLag.millis(),
        heardAtMillis,
        List.copyOf(gauges),
        counters.copy(false),
        List.copyOf(results),
        state == ServerState.UNKNOWN
            ? detector
                .verdicts()
                .pastAnd(incident -> watched && incident.kind() == IncidentKind.SILENT)
            : detector
                .verdicts()
                .withSpeedsOf(
                    worker ->
                        state == ServerState.SERVING
                            && isServing(worker, nowMillis, idleAfterMillis)),
        logged && stale,
        state == ServerState.SERVING
                && gauges.stream().allMatch(gauge -> gauge.throughputTps() == null)
            ? requestSpeedTps
            : null,
        story,
        evidence,
        new ResultsView(collection, rows.view()));
  }

  private boolean isServing(@Nullable String name, long nowMillis, long idleAfterMillis) {
    Worker worker = workers.get(Labels.of("worker", name));
    return worker == null
        ? workers.size() == 0
        : worker.stalls().state(nowMillis, idleAfterMillis, engine()) == ServerState.SERVING;
  }

  ServerState activity(long nowMillis, long idleAfterMillis) {
    boolean serving = !finishing.isQuiet(nowMillis, idleAfterMillis);
    for (Worker worker : workers.values()) {
      ServerState state = worker.stalls().state(nowMillis, idleAfterMillis, engine());
      if (state == ServerState.STALLED) {
        return state;
      }
      serving |= state == ServerState.SERVING;
    }
    return serving ? ServerState.SERVING : ServerState.IDLE;
  }
}
