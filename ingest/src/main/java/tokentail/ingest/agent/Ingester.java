package tokentail.ingest.agent;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Topics;
import tokentail.ingest.publish.Committer;
import tokentail.ingest.source.LogSource;

/** One run of an agent: it asks Kafka where it was, pumps a source into Kafka, and stops. */
public final class Ingester {
  private static final Logger LOG = LoggerFactory.getLogger(Ingester.class);

  /** How long starting may take before we say what we are waiting for. */
  private static final long SLOW_START_MILLIS = 5_000;

  /** How long stopping waits for Kafka. What is not committed by then is read again next time. */
  private static final long STOP_MILLIS = 4_000;

  private final LogSource source;
  private final boolean follows;
  private final CommitInterval interval;
  private final Clients clients;
  private final Committer committer;
  private final Clock clock;
  private final AgentThread worker = new AgentThread("ingest-publisher");
  private volatile @Nullable Pump running;

  /** An agent for any source. Unless it {@code follows}, it reads to the end and returns. */
  public Ingester(
      LogSource source,
      String host,
      boolean follows,
      CommitInterval interval,
      Clients clients,
      Topics topics,
      MeterRegistry meters,
      Clock clock) {
    this.source = source;
    this.interval = interval;
    this.follows = follows;
    this.clients = clients;
    this.clock = clock;
    committer = new Committer(clients, topics, host, follows, meters, clock);
  }

  /** What a run read. The times span its events, and are absent if it had none. */
  public record Outcome(
      String total, boolean complete, Optional<Instant> oldest, Optional<Instant> newest) {}

  /** Returns after {@link #stop}, or when reading once, at the end of the logs. */
  public Outcome run() throws InterruptedException {
    try {
      Committer.Start start = awaitStart();
      if (start == null) {
        return new Outcome(source.total(), false, Optional.empty(), Optional.empty());
      }
      try (Pump pump = new Pump(source, start, follows, interval, committer, worker, clock)) {
        running = pump;
        boolean complete =
            drive(pump) && problem().isEmpty() && start.taken().isEmpty() && !source.isIncomplete();
        return new Outcome(source.total(), complete, pump.oldestEvent(), pump.newestEvent());
      }
    } finally {
      if (worker.end()) {
        committer.close();
      }
    }
  }

  /** Asks {@link #run} to commit what it has read and return. Any thread may call it. */
  public void stop() {
    worker.requestStop();
  }

  /** Whether the logs have been read to their ends, that is committed, and there is no problem. */
  public boolean ready() {
    return hasCaughtUp() && problem().isEmpty();
  }

  public boolean hasCaughtUp() {
    Pump pump = running;
    return pump != null && pump.hasCaughtUp();
  }

  /** Why some log, or every log, is not reaching Kafka, in one line. Any thread may ask. */
  public Optional<String> problem() {
    return committer.problem();
  }

  /** Returns null if we are stopped before Kafka has answered. */
  private Committer.@Nullable Start awaitStart() throws InterruptedException {
    AtomicReference<Committer.Start> started = new AtomicReference<>();
    worker.start(() -> started.set(committer.start(source)));
    if (!worker.awaitIdle(SLOW_START_MILLIS) && !worker.isStopRequested()) {
      LOG.info("Waiting for Kafka at {}", clients.bootstrapServers());
    }
    if (!worker.awaitIdle(Long.MAX_VALUE)) {
      return null;
    }
    Committer.Start start = requireNonNull(started.get());
    start.taken().stream()
        .sorted()
        .forEach(
            log ->
                LOG.error(
                    "{} is followed by a running ingest, so --once leaves it alone: stop that one first",
                    log));
    return start;
  }

  /** Returns whether the run came to its proper end, with its last commit answered. */
  private boolean drive(Pump pump) throws InterruptedException {
    while (!worker.isStopRequested() && !pump.isFinished()) {
      pump.step();
      pump.pause();
    }
    boolean finished = !worker.isStopRequested();
    if (awaitCommit()) {
      pump.finish();
      if (awaitCommit()) {
        return finished || follows;
      }
    }
    LOG.warn("Kafka did not answer, so the last lines will be read again at the next start");
    return false;
  }

  private boolean awaitCommit() throws InterruptedException {
    return worker.awaitIdle(Long.MAX_VALUE) || worker.awaitIdleDespiteStop(STOP_MILLIS);
  }
}
