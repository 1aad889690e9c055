package tokentail.ingest.agent;

import io.micrometer.core.instrument.Clock;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import tokentail.events.Handover;
import tokentail.events.Lifecycle;
import tokentail.events.Observation;
import tokentail.events.Pause;
import tokentail.events.Probe;
import tokentail.ingest.publish.Batch;
import tokentail.ingest.publish.Committer;
import tokentail.ingest.source.LogSource;
import tokentail.ingest.source.SourceReader;

/**
 * Reads a source into one batch while the worker commits the batch before it, so at most two are in
 * memory however long Kafka is away. Its owner repeats {@link #step} and {@link #pause}.
 */
final class Pump implements AutoCloseable {
  /** How often the source is polled, and so the shortest {@link CommitInterval}. */
  static final long TICK_MILLIS = 200;

  static final long HEARTBEAT_MILLIS = 5_000;

  private final boolean follows;
  private final long intervalMillis;
  private final Committer committer;
  private final AgentThread worker;
  private final Clock clock;
  private final SourceReader reader;
  private Batch filling = new Batch();
  private Batch committing = new Batch();
  private long watchedAtMillis;
  private long heartbeatAtMillis;
  private long handedOverAtMillis;
  private boolean more;

  /** Whether the batch that is being filled changes the state of a server. */
  private boolean urgent;

  private long oldestMillis = Long.MAX_VALUE;
  private long newestMillis = Long.MIN_VALUE;
  private volatile boolean caughtUp;

  Pump(
      LogSource source,
      Committer.Start start,
      boolean follows,
      CommitInterval interval,
      Committer committer,
      AgentThread worker,
      Clock clock) {
    this.follows = follows;
    intervalMillis = interval.duration().toMillis();
    this.committer = committer;
    this.worker = worker;
    this.clock = clock;
    reader = source.open(start.positions(), start.taken(), this::add);
    watchedAtMillis = elapsedMillis() - TICK_MILLIS;
    heartbeatAtMillis = elapsedMillis() - HEARTBEAT_MILLIS;
  }

  private void add(Observation event) {
    oldestMillis = Math.min(oldestMillis, event.timeMillis());
    newestMillis = Math.max(newestMillis, event.timeMillis());
    urgent |=
        event.body() instanceof Lifecycle
            || event.body() instanceof Probe
            || event.body() instanceof Pause
            || event.body() instanceof Handover;
    filling.add(event);
  }

  /** Reads for up to a tick, and hands over a due batch if the worker is free. It never waits. */
  void step() throws InterruptedException {
    if (elapsedMillis() - watchedAtMillis >= TICK_MILLIS) {
      watchedAtMillis = elapsedMillis();
      reader.watch();
    }
    long turnEnd = elapsedMillis() + TICK_MILLIS;
    more = reader.read(() -> filling.hasRoom() && elapsedMillis() < turnEnd);
    if (worker.awaitIdle(0)) {
      boolean due = isDue();
      // A heartbeat that would fall between this commit and the next goes with this one.
      long earlyMillis = due && caughtUp ? intervalMillis - TICK_MILLIS : 0;
      boolean beat = elapsedMillis() - heartbeatAtMillis >= HEARTBEAT_MILLIS - earlyMillis;
      if (beat || due || (!caughtUp && reader.hasCaughtUp())) {
        heartbeatAtMillis = beat ? elapsedMillis() : heartbeatAtMillis;
        handOver(beat, false);
      }
    }
  }

  /** Whether there are events that should wait for nothing but the worker. */
  private boolean isDue() {
    boolean gathers =
        follows && caughtUp && intervalMillis > TICK_MILLIS && filling.hasRoom() && !urgent;
    return !filling.isEmpty()
        && (!gathers || watchedAtMillis - handedOverAtMillis >= intervalMillis);
  }

  /**
   * Returns at once if there is more to read and room for it. Otherwise it waits for the next tick,
   * or, if events are queued behind a commit, for the end of that commit.
   */
  void pause() throws InterruptedException {
    if (more ? filling.hasRoom() : !follows) {
      return;
    }
    long millis = watchedAtMillis + TICK_MILLIS - elapsedMillis();
    if (isDue()) {
      worker.awaitIdle(millis);
    } else {
      worker.sleep(millis);
    }
  }

  /** Whether reading once has come to the end of every log. */
  boolean isFinished() {
    return !follows && !more && reader.hasCaughtUp();
  }

  /** Hands over the rest as the run's last commit. The worker must be free. */
  void finish() {
    handOver(true, true);
  }

  private void handOver(boolean beat, boolean last) {
    // The first events after a quiet time do not wait, whenever the last heartbeat went.
    handedOverAtMillis = filling.isEmpty() ? handedOverAtMillis : watchedAtMillis;
    urgent = false;
    Batch full = filling;
    filling = committing;
    filling.clear();
    committing = full;
    var commit =
        new Committer.Commit(full, reader.takeAdvance(), reader.status(), beat && follows, last);
    boolean reachesEnd = caughtUp || reader.hasCaughtUp();
    worker.start(
        () -> {
          committer.commit(commit);
          caughtUp = reachesEnd;
        });
  }

  /** Whether a commit has reached the end of every log. Any thread may ask. */
  boolean hasCaughtUp() {
    return caughtUp;
  }

  Optional<Instant> oldestEvent() {
    return time(oldestMillis);
  }

  Optional<Instant> newestEvent() {
    return time(newestMillis);
  }

  private Optional<Instant> time(long millis) {
    return oldestMillis > newestMillis
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(millis));
  }

  private long elapsedMillis() {
    return TimeUnit.NANOSECONDS.toMillis(clock.monotonicTime());
  }

  @Override
  public void close() {
    reader.close();
  }
}
