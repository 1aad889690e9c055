package tokentail.exporter.detect;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;

/**
 * Takes one worker's lines, or the requests of a server that prints none, to the judges of its
 * speed and load.
 */
final class WorkerWatch {
  /** After so long with no token, the queue and the cache are not what they were. */
  private static final long LOAD_KEPT_MILLIS = Duration.ofMinutes(3).toMillis();

  /** Longer, so that a slow server with bursts of traffic has one incident and not many. */
  private static final long SPEED_KEPT_MILLIS = Duration.ofMinutes(10).toMillis();

  private final StampClock clock = new StampClock();
  private BatchIntervals batches = new BatchIntervals();
  private Window window = new Window();
  private final SpeedWatch speed = new SpeedWatch();
  private final PeerWatch comparison = new PeerWatch();
  private final LoadWatch load = new LoadWatch();
  private final SurgeWatch surge = new SurgeWatch();
  private @Nullable Long lastProgressMillis;
  private @Nullable Long lastIntervalMillis;

  /** On the exporter's clock. */
  private long lastWindowAtMillis;

  SpeedWatch speed() {
    return speed;
  }

  void postAgain(Subject subject) {
    if (!speed.memory().isEmpty()) {
      post(subject);
      if (lastIntervalMillis == null) {
        subject.retire();
      }
    }
  }

  void prefillElsewhere(PrefillBatch line) {
    batches.prefill(line, false);
  }

  void admitted(double requests) {
    load.minute().admitted += requests;
    batches.admitted(requests);
  }

  void preempted(long requests) {
    load.minute().preempted += requests;
    batches.preempted(requests);
  }

  void prefill(PrefillBatch line, Place place, @Nullable String worker, Review review) {
    begin(place, worker, review);
    lastProgressMillis = place.timeMillis();
    batches.prefill(line, true);
    load.minute().line(place, line.waitingRequests(), line.tokenUsage());
    load.minute().readPrompts = true;
    admitted(requireNonNullElse(line.newRequests(), 0L));
  }

  void decode(
      DecodeBatch line, Place place, EngineKind engine, @Nullable String worker, Review review) {
    begin(place, worker, review);
    boolean readPrompts = requireNonNullElse(line.promptTps(), 0.0) > 0;
    if (readPrompts || requireNonNullElse(line.generationTps(), 0.0) > 0) {
      lastProgressMillis = place.timeMillis();
    }
    // vLLM may go on printing zeros in a hang. That is a stall, and not also an overload.
    if (lastProgressMillis == null) {
      return;
    }
    load.minute().line(place, line.waitingRequests(), line.tokenUsage());
    load.minute().readPrompts |= readPrompts;
    batches.decode(
        line,
        place,
        engine,
        interval -> {
          lastIntervalMillis = interval.line().timeMillis();
          load.minute()
              .served(
                  interval.tokensPerSecond() * interval.seconds(),
                  interval.running() * interval.seconds(),
                  interval.seconds());
          window.add(interval);
          if (window.isFull(engine)) {
            judge(window.ofBatches(engine), worker, review);
          }
        });
  }

  void request(Request request, Place place, Review review) {
    TimedRequest answer = TimedRequest.of(request, place, lastIntervalMillis);
    if (answer == null) {
      return;
    }
    begin(place, null, review);
    lastProgressMillis = place.timeMillis();
    lastIntervalMillis = place.timeMillis();
    load.minute().line(place, null, null);
    load.minute().served(answer.tokens(), answer.seconds(), answer.busySeconds());
    window.add(answer, place);
    if (window.isFull(EngineKind.UNKNOWN)) {
      judge(window.ofRequests(), null, review);
    }
  }

  private void begin(Place place, @Nullable String worker, Review review) {
    clock.set(place.timeMillis(), review.readAtMillis());
    advanceTo(place.timeMillis(), worker, review);
  }

  private void judge(@Nullable Work work, @Nullable String worker, Review review) {
    Window full = window;
    window = new Window();
    // When requests get almost no tokens, the rate at which prompts are read swings several times
    // over.
    if (work == null || (work.measure() == Work.Measure.PROMPTS && load.isStarved())) {
      speed.cannotTell();
      return;
    }
    Stretch stretch = full.stretch(work);
    Subject subject = review.subject();
    Objective objective = subject.objective(worker);
    List<Peers.Peer> others = subject.others();
    if (speed.memory().isEmpty()) {
      comparison.choosePredecessor(stretch, others, review.ownMillis());
    }
    speed.judge(stretch, worker, objective);
    if (!speed.fallsShort()) {
      surge.add(stretch);
    } else if (speed.slow().finding() != null) {
      surge.reset();
    }
    if (speed.slow().finding() == null && speed.decay().finding() == null) {
      comparison.add(stretch, subject, others, review.ownMillis(), objective);
    } else {
      comparison.reset();
    }
    lastWindowAtMillis = review.ownMillis();
    post(subject);
    report(worker, review);
  }

  private void post(Subject subject) {
    subject.post(
        new Peers.Peer(
            new Standard(speed.memory(), speed.usual(), subject.version()),
            comparison.inherited(),
            lastWindowAtMillis,
            false));
  }

  /** Lets time pass with no line. */
  void review(@Nullable String worker, Review review) {
    advanceTo(clock.now(review.hostMillis()), worker, review);
    if (comparison.awaitsPeers()) {
      comparison.compareWithPeers(
          review.subject().others(), review.ownMillis(), review.subject().objective(worker));
    }
    report(worker, review);
  }

  private void advanceTo(long nowMillis, @Nullable String worker, Review review) {
    if (load.isMinuteOver(nowMillis)) {
      load.endMinute(review.subject().objective(worker));
      report(worker, review);
    }
    if (lastProgressMillis != null && nowMillis - lastProgressMillis > LOAD_KEPT_MILLIS) {
      lastProgressMillis = null;
      load.reset();
      surge.reset();
      report(worker, review);
    }
    if (lastIntervalMillis != null && nowMillis - lastIntervalMillis > SPEED_KEPT_MILLIS) {
      lastIntervalMillis = null;
      speed.pause();
      comparison.reset();
      report(worker, review);
    }
  }

  /** Forgets all that belonged to a process that is gone, and keeps what the worker has learnt. */
  void restart(@Nullable String worker, Review review) {
    batches = new BatchIntervals();
    window = new Window();
    lastProgressMillis = null;
    lastIntervalMillis = null;
    speed.restart();
    comparison.reset();
    load.reset();
    surge.reset();
    report(worker, review);
  }

  private void report(@Nullable String worker, Review review) {
    review.report(IncidentKind.SLOW, worker, List.of(speed.slow()));
    review.report(IncidentKind.DECAY, worker, List.of(speed.decay()));
    review.report(IncidentKind.SLOWER_THAN_PEERS, worker, comparison.slowerThanPeers());
    review.report(IncidentKind.SLOW_ROLLOUT, worker, List.of(comparison.slowRollout()));
    review.report(IncidentKind.CACHE_FULL, worker, List.of(load.cacheFull()));
    review.reportOverload(worker, overloaded());
  }

  List<Streak> overloaded() {
    List<Streak> all = new ArrayList<>(load.overloaded());
    all.add(surge.streak());
    return all;
  }
}
