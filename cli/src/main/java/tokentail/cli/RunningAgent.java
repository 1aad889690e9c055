package tokentail.cli;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.Failure;
import tokentail.ingest.agent.Ingester;

/**
 * An agent whose sources can be replaced. That stops it and starts another, which goes on from the
 * committed positions.
 */
final class RunningAgent {
  private static final Logger LOG = LoggerFactory.getLogger(RunningAgent.class);

  private final Kafka kafka;
  private final MeterRegistry meters;
  private Agent agent;
  private @Nullable Agent next;
  private volatile Agent.Prepared prepared;
  private volatile boolean fellBack;
  private boolean stopped;

  RunningAgent(Agent agent, Kafka kafka, MeterRegistry meters) {
    this.agent = agent;
    this.kafka = kafka;
    this.meters = meters;
    prepared = agent.prepare(kafka, meters, null);
  }

  /** Returns after {@link #stop}, or when reading once, at the end of the logs. */
  Ingester.Outcome run() throws InterruptedException {
    Agent earlier = null;
    while (true) {
      Agent running = agent;
      try {
        Ingester.Outcome outcome = prepared.ingester().run();
        if (!start(null)) {
          return outcome;
        }
        earlier = running;
      } catch (Failure e) {
        if (earlier == null || prepared.ingester().hasCaughtUp() || !start(earlier)) {
          throw e;
        }
        LOG.error("The new sources cannot be read, so the old ones stay: {}", e.getMessage());
        earlier = null;
      }
    }
  }

  /**
   * Prepares the given agent, or else the one that is waiting. Returns whether there is one to run.
   */
  private synchronized boolean start(@Nullable Agent given) {
    Agent chosen = given != null ? given : next;
    next = null;
    if (chosen == null || stopped) {
      return false;
    }
    // A gauge would go on showing the agent that registered it first.
    meters.getMeters().stream()
        .filter(
            meter ->
                meter instanceof Gauge && meter.getId().getName().startsWith("tokentail.ingest."))
        .forEach(meters::remove);
    agent = chosen;
    fellBack = given != null;
    prepared = chosen.prepare(kafka, meters, prepared);
    return true;
  }

  /** Waits while deleted files are held open, since closing them would lose their unread lines. */
  void replaceWith(Agent other) throws InterruptedException {
    while (meters.find("tokentail.ingest.held.bytes").gauges().stream()
        .anyMatch(held -> held.value() > 0)) {
      Thread.sleep(200);
    }
    synchronized (this) {
      next = other;
      prepared.ingester().stop();
    }
  }

  synchronized void stop() {
    stopped = true;
    prepared.ingester().stop();
  }

  /** Whether it runs earlier sources, since the last that it was given could not be read. */
  boolean fellBack() {
    return fellBack;
  }

  boolean ready() {
    return prepared.ingester().ready();
  }

  Optional<String> problem() {
    return prepared.ingester().problem();
  }
}
