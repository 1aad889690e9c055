package tokentail.exporter.detect;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.HttpRequest;
import tokentail.events.Preemption;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;
import tokentail.events.Scrape;
import tokentail.events.Unrecognised;

/**
 * Decides what is wrong with one model of one server. Its owner gives it every event, and calls
 * {@link #review} as time passes. {@link ProcessWatch} tells it of stalls and crashes.
 */
public final class Detector {
  /** A server can crash and be back between two scrapes, so a crash stays in view for this long. */
  private static final long RECENT_CRASH_MILLIS = Duration.ofMinutes(10).toMillis();

  private static final String ONLY_WORKER = "";

  private final Map<String, WorkerWatch> workers = new LinkedHashMap<>(2);
  private final RequestWatch requests = new RequestWatch();
  private final FormatWatch format = new FormatWatch();
  private final Ledger ledger = new Ledger();
  private @Nullable Incident lastCrash;
  private long lastCrashReadAtMillis;

  /** While the log is an old one, the detector learns from it and opens no incident. */
  private boolean stale;

  private boolean down;

  /** False after a restore, since {@link Peers} is not saved. */
  @JsonIgnore private boolean posted;

  public Detector() {}

  /** Takes an event of the server's log. {@code worker} is its worker's label, if it has one. */
  public void observe(
      Body body,
      Place place,
      @Nullable String worker,
      EngineKind engine,
      Subject subject,
      Moment moment) {
    Step step = new Step(subject, moment);
    if (body instanceof DecodeBatch line) {
      readable(place, step, format::decodeLine);
      if (line.showsProgress(engine)) {
        requests.progress(step);
      }
      watch(worker).decode(line, place, engine, worker, step);
    } else if (body instanceof PrefillBatch line) {
      format.prefillLine();
      WorkerWatch own = watch(worker);
      own.prefill(line, place, worker, step);
      for (WorkerWatch other : workers.values()) {
        if (!other.equals(own)) {
          other.prefillElsewhere(line);
        }
      }
    } else if (body instanceof Request && engine == EngineKind.SGLANG_ROUTER) {
      // A router gives these only when it logs no success, so they show no share of failures.
      return;
    } else if (body instanceof Request request) {
      if (!down || !request.failed()) {
        requests.request(request, place, step);
      }
      if (!request.failed()
          && (engine.batchLines() == EngineKind.BatchLines.NONE || !format.gaveBatches())) {
        readable(place, step, format::reset);
        watch(null).request(request, place, step);
      }
    } else if (body instanceof HttpRequest http && http.method().equals("POST")) {
      post(http, place, engine, step);
    } else if (body instanceof Preemption preemption) {
      (worker == null ? workers.values() : List.of(watch(worker)))
          .forEach(watch -> watch.preempted(preemption.requests()));
    } else if (body instanceof Unrecognised lines) {
      format.unreadLines(lines, place, moment.readAtMillis());
      step.reportFormat();
    }
  }

  /** Takes the requests of a reading of the server's own metrics. */
  public void scraped(Scrape scrape, Place place, Subject subject, Moment moment) {
    requests.scraped(scrape, down, place, new Step(subject, moment));
    if (!scrape.withLog()) {
      workers
          .values()
          .forEach(
              watch ->
                  watch.admitted(
                      (double) requireNonNullElse(scrape.requests(), 0L) / workers.size()));
    }
  }

  private void readable(Place place, Step step, Runnable noteIt) {
    if (lastCrash != null && place.timeMillis() - lastCrash.crashMillis() > RECENT_CRASH_MILLIS) {
      lastCrash = null;
    }
    boolean wasUnreadable = format.streak().finding() != null;
    noteIt.run();
    if (wasUnreadable) {
      step.reportFormat();
    }
  }

  private void post(HttpRequest http, Place place, EngineKind engine, Step step) {
    if (!down) {
      requests.post(http, place, step);
    }
    if (http.status() != 200 || !http.isInference()) {
      return;
    }
    if (engine.batchLines() == EngineKind.BatchLines.ON_A_TIMER) {
      // With no prefill lines, answers are the only sign of how fast the queue moves.
      workers.values().forEach(watch -> watch.admitted(1.0 / workers.size()));
    }
    // A streamed answer is logged as it begins, so a hung server goes on "answering".
    if (engine.printsBatches() && !isOpen(IncidentKind.STALLED)) {
      format.answer(place, step.readAtMillis());
      step.reportFormat();
    }
  }

  private WorkerWatch watch(@Nullable String worker) {
    return workers.computeIfAbsent(
        requireNonNullElse(worker, ONLY_WORKER), unused -> new WorkerWatch());
  }

  /** Lets time pass. */
  public void review(Subject subject, Moment moment) {
    Step step = new Step(subject, moment);
    if (!posted) {
      posted = true;
      workers.values().forEach(watch -> watch.postAgain(subject));
    }
    forEachWorker((worker, watch) -> watch.review(worker, step));
    requests.review(step);
    format.review(moment.hostMillis());
    step.reportFormat();
    if (moment.hostMillis() - lastCrashReadAtMillis > RECENT_CRASH_MILLIS) {
      lastCrash = null;
    }
  }

  /** Says that the server's log has ended. */
  public void conclude(Subject subject, Moment moment) {
    requests.conclude(new Step(subject, moment));
  }

  /** Whether another worker is slow and this one is not. */
  public boolean hasSlowerWorkerThan(@Nullable String worker) {
    return worker != null
        && ledger.hasOpen()
        && ledger.find(IncidentKind.SLOW, worker) == null
        && ledger.hasOpen(IncidentKind.SLOW);
  }

  /** Says that the server's process has ended, or that another has begun. */
  void restart(Subject subject, Moment moment) {
    Step step = new Step(subject, moment);
    forEachWorker((worker, watch) -> watch.restart(worker, step));
    subject.retire();
  }

  /** Says that the server was stopped on purpose, so its last requests can raise nothing more. */
  void stopped(Subject subject, Moment moment) {
    requests.reset();
    requests.review(new Step(subject, moment));
  }

  /** Says whether the log is an old one. What was under way in it is over when new lines come. */
  public void setStale(boolean stale, Subject subject, Moment moment) {
    if (this.stale && !stale) {
      requests.reset();
      format.reset();
      Step step = new Step(subject, moment);
      forEachWorker((worker, watch) -> watch.restart(worker, step));
    }
    this.stale = stale;
    if (stale) {
      ledger.closeAll(IncidentChange.WITHDRAWN, 0, subject);
      lastCrash = null;
    }
  }

  boolean isOpen(IncidentKind kind) {
    return ledger.find(kind, null) != null;
  }

  /** Says that the server is stalled, crashed or unhealthy. It does nothing if that is known. */
  void enter(StateIncident state, Subject subject, Moment moment) {
    if (subject.objective().ignored().contains(state.kind())) {
      ledger.withdraw(state.kind(), subject);
    } else if (!stale && !isOpen(state.kind())) {
      ledger.open(state.toIncident(), subject);
      if (state.kind() == IncidentKind.CRASHED) {
        lastCrash = null;
        lastCrashReadAtMillis = moment.readAtMillis();
      }
    }
  }

  /** Says that the server is not in that state, as of a time. */
  void leave(IncidentKind kind, long endMillis, Subject subject) {
    Incident ended = ledger.end(kind, null, endMillis, subject);
    if (ended != null && kind == IncidentKind.CRASHED) {
      lastCrash = ended;
    }
  }

  /** Drops an open incident of the whole server, and returns it. */
  @Nullable Incident withdraw(IncidentKind kind, Subject subject) {
    return ledger.withdraw(kind, subject);
  }

  /**
   * Says that the server is not meant to come back, so its last crash need stay in view no longer.
   */
  void forgetCrash() {
    lastCrash = null;
  }

  /** Requests fail on a server that is starting, hung or dead. That is no incident of its own. */
  void setDown(boolean now, Subject subject, Moment moment) {
    if (now && !down) {
      requests.resetFailures(new Step(subject, moment));
    }
    down = now;
  }

  /** Says that this detector will be given nothing more. What is open ends in the given way. */
  public void close(IncidentChange how, long endMillis, Subject subject) {
    ledger.closeAll(how, endMillis, subject);
  }

  /**
   * Takes over what is wrong with the process itself, when the server starts with this model in
   * place of another.
   */
  public void succeed(Detector earlier) {
    ledger.takeOver(IncidentKind.CRASHED, earlier.ledger);
    ledger.takeOver(IncidentKind.UNHEALTHY, earlier.ledger);
    lastCrashReadAtMillis = Math.max(lastCrashReadAtMillis, earlier.lastCrashReadAtMillis);
  }

  public boolean hasOpenIncident() {
    return ledger.hasOpen();
  }

  public Verdicts verdicts() {
    return ledger.verdicts(
        lastCrash,
        workers.values().stream()
            .map(watch -> watch.speed().latest())
            .filter(Objects::nonNull)
            .toList());
  }

  /** What a request on the worker should get at its present load, if that is known. */
  public @Nullable Double expectedTps(@Nullable String worker) {
    WorkerWatch watch = workers.get(requireNonNullElse(worker, ONLY_WORKER));
    Verdicts.Speed speed = watch == null ? null : watch.speed().latest();
    return speed == null ? null : speed.expectedTps();
  }

  public void resetCounts() {
    ledger.resetCounts();
  }

  public Learnt learnt() {
    Learnt learnt = new Learnt();
    workers.forEach((worker, watch) -> learnt.memories().put(worker, watch.speed().memory()));
    return learnt;
  }

  /** Takes over what was learnt of the same server before its series were forgotten. */
  public void recall(Learnt learnt) {
    learnt.memories().forEach((worker, memory) -> watch(worker).speed().recall(memory));
  }

  private void forEachWorker(BiConsumer<@Nullable String, WorkerWatch> action) {
    workers.forEach((name, watch) -> action.accept(name.equals(ONLY_WORKER) ? null : name, watch));
  }

  private final class Step implements Review {
    private final Subject subject;
    private final Moment moment;

    Step(Subject subject, Moment moment) {
      this.subject = subject;
      this.moment = moment;
    }

    @Override
    public Subject subject() {
      return subject;
    }

    @Override
    public long readAtMillis() {
      return moment.readAtMillis();
    }

    @Override
    public long hostMillis() {
      return moment.hostMillis();
    }

    @Override
    public long ownMillis() {
      return moment.ownMillis();
    }

    @Override
    public void report(IncidentKind kind, @Nullable String worker, List<Streak> streaks) {
      long endMillis = 0;
      for (Streak streak : streaks) {
        Finding finding = streak.finding();
        if (finding != null && !stale && !subject.objective(worker).ignored().contains(kind)) {
          ledger.open(new Incident(null, kind, worker, null, null, finding, null), subject);
          return;
        }
        endMillis = Math.max(endMillis, streak.lastSignMillis());
      }
      ledger.end(kind, worker, endMillis, subject);
    }

    @Override
    public void reportOverload(@Nullable String worker, List<Streak> streaks) {
      List<Streak> all = new ArrayList<>(streaks);
      if (worker == null) {
        WorkerWatch only = workers.get(ONLY_WORKER);
        all.addAll(only == null ? List.of() : only.overloaded());
        all.add(requests.longQueueWait());
      }
      report(IncidentKind.OVERLOADED, worker, all);
    }

    void reportFormat() {
      report(IncidentKind.UNRECOGNISED, null, List.of(format.streak()));
    }
  }
}
