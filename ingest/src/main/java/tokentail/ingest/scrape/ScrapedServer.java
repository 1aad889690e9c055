package tokentail.ingest.scrape;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.EngineKind;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.events.Pause;
import tokentail.events.Probe;
import tokentail.events.Scrape;
import tokentail.events.Source;
import tokentail.ingest.pods.PodServer;

/** Turns the replies of one server into events. It does no I/O. */
final class ScrapedServer {
  /** Why it gives no page. */
  enum Down {
    REFUSED,
    SILENT,
    UNREACHABLE,
    STARTING
  }

  /** A server with nothing new is reported this often, so that it is not forgotten. */
  private static final long REPEAT_MILLIS = 60_000;

  /**
   * An old llama.cpp does not answer during a long step, so it gets as long as any quiet server.
   */
  private static final long SILENT_MILLIS = 30_000;

  private final Consumer<Observation> sink;
  private ScrapeTarget target;
  private @Nullable MetricsPage page;
  private long readMillis;
  private @Nullable Down down;
  private boolean asleep;
  private @Nullable String run;
  private @Nullable Down suspected;
  private long answeredMillis;
  private long reportedMillis;
  private boolean changed;

  /** Whether the pages have shown a restart of which Kubernetes has yet to tell. */
  private boolean sawRestart;

  /** Whether the last reading had rates, which one more reading must bring to 0. */
  private boolean wasBusy;

  private PathStatus.@Nullable Problem problem;

  ScrapedServer(
      ScrapeTarget target, @Nullable ScrapePosition saved, Consumer<Observation> sink, long now) {
    this.target = target;
    this.sink = sink;
    answeredMillis = now;
    if (saved != null) {
      page = saved.page();
      readMillis = saved.readMillis();
      down = saved.down();
      asleep = saved.asleep();
      run = saved.run();
    }
  }

  ScrapeTarget target() {
    return target;
  }

  void moveTo(ScrapeTarget now) {
    target = now;
  }

  PathStatus.@Nullable Problem problem() {
    return problem;
  }

  private boolean hasLog() {
    return target.logEvents() != null;
  }

  /** Whether it is a llama.cpp with no work, which a scrape would wake or keep awake. */
  boolean maySleep() {
    return page != null
        && page.engine() == EngineKind.LLAMACPP
        && down == null
        && page.total(Signal.RUNNING) + page.total(Signal.QUEUED) == 0;
  }

  long readMillis() {
    return readMillis;
  }

  /** Takes the answer of a llama.cpp that was asked only whether it sleeps. */
  void rests(boolean sleeps, long now) {
    answeredMillis = now;
    suspected = null;
    pause(sleeps, now);
    if (now - reportedMillis >= REPEAT_MILLIS) {
      emit(new Probe(Probe.Outcome.ALIVE), null, now);
    }
  }

  void take(PageReply reply, long now) {
    notePodsRestart(now);
    MetricsPage fresh = reply.page();
    if (fresh != null) {
      read(fresh, now);
      return;
    }
    int status = reply.status();
    // A proxy or a loading server answers 5xx. llama.cpp answers 501 when its metrics are off.
    boolean answers = status != 0 && (status < 500 || status == 501);
    problem =
        !answers
            ? PathStatus.Problem.NO_ANSWER
            : status == 401 || status == 403
                ? PathStatus.Problem.NOT_ALLOWED
                : PathStatus.Problem.NOT_AN_ENGINE;
    Down seen =
        switch (reply.kind()) {
          case REFUSED -> Down.REFUSED;
          case HTTP, TIMED_OUT, BROKEN -> answers ? Down.UNREACHABLE : Down.SILENT;
          case UNKNOWN_HOST, UNREACHABLE, TLS_FAILED -> Down.UNREACHABLE;
        };
    boolean confirmed =
        seen == Down.SILENT
            ? now - answeredMillis >= SILENT_MILLIS
            : seen == suspected || seen == Down.UNREACHABLE;
    suspected = seen;
    if (confirmed) {
      report(seen, now);
    }
  }

  private void report(Down seen, long now) {
    PodServer pod = target.pod();
    boolean starts = pod != null && !pod.ready() && (page == null || down == Down.STARTING);
    // A server that has never answered may have a wrong address. Only a refusal, with no log to say
    // otherwise, shows that it is down.
    if (page == null && (hasLog() || (seen != Down.REFUSED && !starts))) {
      return;
    }
    // A frozen process takes no more connections once its backlog is full, and a dead one stays
    // dead until it answers.
    Down found =
        starts
            ? Down.STARTING
            : down == Down.REFUSED || (down == Down.SILENT && seen == Down.UNREACHABLE)
                ? requireNonNull(down)
                : seen;
    if (found == down && now - reportedMillis < REPEAT_MILLIS) {
      return;
    }
    boolean again = found == down;
    down = found;
    if (!hasLog() || found == Down.REFUSED || (found == Down.SILENT && !asleep)) {
      emit(
          switch (found) {
            case REFUSED ->
                page == null && !again
                    ? new Lifecycle(
                        Lifecycle.State.CRASHED,
                        Lifecycle.Reason.EXCEPTION,
                        Lifecycle.Detail.NOT_LISTENING)
                    : new Probe(Probe.Outcome.REFUSED);
            case SILENT -> new Probe(Probe.Outcome.SILENT);
            case UNREACHABLE -> new Notice(Notice.Kind.UNREACHABLE);
            case STARTING ->
                again
                    ? new Notice(Notice.Kind.START_WAITING)
                    : new Lifecycle(Lifecycle.State.STARTING, null);
          },
          null,
          now);
    }
  }

  /** Kubernetes tells of a container that has ended, even if it never got as far as answering. */
  private void notePodsRestart(long now) {
    PodServer pod = target.pod();
    String before = run;
    run = pod == null ? null : pod.uid() + "/" + pod.restarts();
    if (pod == null || before == null || before.equals(run) || hasLog()) {
      return;
    }
    if (sawRestart) {
      sawRestart = false;
      return;
    }
    boolean samePod = before.startsWith(pod.uid());
    if (down != Down.REFUSED || !samePod) {
      emit(
          !samePod
              ? new Lifecycle(Lifecycle.State.STOPPED, null)
              : new Lifecycle(
                  Lifecycle.State.CRASHED,
                  pod.outOfMemory() ? Lifecycle.Reason.OOM : Lifecycle.Reason.EXCEPTION),
          null,
          now);
    }
    down = Down.STARTING;
    emit(new Lifecycle(Lifecycle.State.STARTING, null), null, now);
  }

  private void read(MetricsPage fresh, long now) {
    MetricsPage before = page;
    Down wasDown = down;
    boolean restarted =
        wasDown == Down.STARTING
            || (before == null ? wasDown != null : fresh.followsARestartSince(before));
    double seconds = before == null || restarted ? 0 : Math.max(1, now - readMillis) / 1000.0;
    sawRestart |= restarted && before != null && wasDown != Down.STARTING;
    page = fresh;
    readMillis = now;
    answeredMillis = now;
    down = null;
    suspected = null;
    problem = null;
    if (restarted && !hasLog()) {
      if (wasDown != Down.STARTING) {
        emit(new Lifecycle(Lifecycle.State.STARTING, null), null, now);
      }
      emit(new Lifecycle(Lifecycle.State.READY, null), null, now);
    } else if (wasDown != null) {
      emit(new Probe(Probe.Outcome.ALIVE), null, now);
    }
    pause(fresh.showsSleep(), now);
    if (seconds > 0
        && wasDown == null
        && now - reportedMillis < REPEAT_MILLIS
        && fresh.equals(before)
        && fresh.total(Signal.RUNNING) + fresh.total(Signal.QUEUED) == 0
        && !wasBusy) {
      return;
    }
    wasBusy = !fresh.equals(before);
    // A new process began at 0. What a server counted before we first saw it has no time, and is
    // left out.
    Map<String, Map<String, Double>> base =
        restarted ? Map.of() : requireNonNullElse(before, fresh).workers();
    (fresh.workers().isEmpty() ? Map.of("", Map.<String, Double>of()) : fresh.workers())
        .forEach(
            (worker, figures) -> {
              if (fresh.workers().size() <= 1
                  || !figures.keySet().equals(Set.of(Signal.PROCESS.key))) {
                emit(
                    new Readings(base.getOrDefault(worker, Map.of()), figures, seconds)
                        .toScrape(fresh.engine(), hasLog()),
                    worker.isEmpty() ? null : worker,
                    now);
              }
            });
  }

  /** A log tells of a pause itself. */
  private void pause(boolean now, long millis) {
    if (now != asleep && !hasLog()) {
      emit(new Pause(now), null, millis);
    }
    asleep = now;
  }

  private void emit(Body body, @Nullable String worker, long now) {
    boolean named = body instanceof Scrape || !hasLog();
    sink.accept(
        Observation.found(
            target.source(),
            0,
            now,
            page == null || !named ? null : page.engine().toString(),
            !named ? null : page != null && page.model() != null ? page.model() : target.model(),
            worker,
            body));
    reportedMillis = now;
    changed = true;
  }

  /** Null if it has given no event since the last call. */
  @Nullable ScrapePosition takePosition() {
    boolean was = changed;
    changed = false;
    return was ? position() : null;
  }

  ScrapePosition position() {
    Source source = target.source();
    return new ScrapePosition(
        source.server(),
        source.file(),
        source.labels(),
        hasLog(),
        page,
        readMillis,
        down,
        asleep,
        run);
  }
}
