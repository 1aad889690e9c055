package tokentail.exporter;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.Failure;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Cluster;
import tokentail.events.kafka.KafkaErrors;
import tokentail.events.kafka.Topics;
import tokentail.exporter.consume.LiveFeed;
import tokentail.exporter.consume.StateTopic;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.exporter.fleet.FleetView;
import tokentail.exporter.notify.Courier;
import tokentail.exporter.notify.Notifier;

/** Keeps the fleet's state up to date from Kafka, through restarts, rebalances and outages. */
public final class Exporter {
  private static final Logger LOG = LoggerFactory.getLogger(Exporter.class);
  private static final long RETRY_NANOS = 1_000_000_000;

  private final Clients cluster;
  private final LiveFeed feed;
  private final Notifier notifier;
  private volatile boolean stopped;
  private @Nullable Thread poller;
  private boolean wasEverReady;
  private @Nullable String trouble;

  /**
   * Does no I/O.
   *
   * @param alone whether this process runs the broker. It then takes every partition without
   *     waiting for the group, and its downtime does not count towards forgetting a source.
   */
  public Exporter(
      Cluster cluster,
      Topics topics,
      ExportSettings settings,
      MeterRegistry meters,
      boolean alone) {
    this(cluster, topics, settings, meters, alone, Clock.SYSTEM);
  }

  Exporter(
      Clients cluster,
      Topics topics,
      ExportSettings settings,
      MeterRegistry meters,
      boolean alone,
      Clock clock) {
    this.cluster = cluster;
    this.feed = new LiveFeed(cluster, topics, settings, meters, alone, clock);
    this.notifier =
        new Notifier(
            new Courier.Watch(feed::views, !alone, topics.events(), clock),
            () -> new StateTopic(cluster, topics, clock),
            meters);
  }

  /** Judges by these objectives from now on. Any thread may call it. */
  public void judgeBy(Objectives objectives) {
    feed.judgeBy(objectives);
  }

  /** It has no receivers at first. */
  public Notifier notifier() {
    return notifier;
  }

  /**
   * Blocks until {@link #stop}, and saves the state before it returns.
   *
   * @throws Failure if, before it first catches up, Kafka refuses our credentials or settings
   */
  public void run() {
    setPoller(Thread.currentThread());
    try {
      while (!stopped && !Thread.currentThread().isInterrupted()) {
        if (!pollOnce()) {
          LockSupport.parkNanos(RETRY_NANOS);
        }
      }
    } finally {
      setPoller(null);
      boolean interruptedByCaller = Thread.interrupted() && !stopped;
      notifier.close();
      feed.close();
      if (interruptedByCaller) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** One step of {@link #run}. Returns false if Kafka failed, and the next step should wait. */
  boolean pollOnce() {
    try {
      feed.pollOnce();
      wasEverReady |= feed.isReady();
      if (trouble != null && feed.isReady()) {
        trouble = null;
        LOG.info("the exporter reads from Kafka at {} again", cluster.bootstrapServers());
      }
      return true;
    } catch (KafkaException e) {
      if (stopped || Thread.currentThread().isInterrupted()) {
        return false;
      }
      String explanation = KafkaErrors.explain(e, cluster);
      if (!wasEverReady && KafkaErrors.needsOperator(e)) {
        throw new Failure(explanation, e);
      }
      if (!explanation.equals(trouble)) {
        trouble = explanation;
        LOG.warn("{}. The exporter keeps trying", explanation);
      }
      return false;
    }
  }

  private synchronized void setPoller(@Nullable Thread thread) {
    poller = thread;
  }

  /** Makes {@link #run} return. Any thread may call it, at any time. */
  public synchronized void stop() {
    stopped = true;
    if (poller != null) {
      poller.interrupt();
    }
  }

  /** Whether Kafka answers and every partition held has caught up. */
  public boolean ready() {
    return feed.isReady();
  }

  /** The servers of the partitions that have caught up, as they are now. */
  public FleetView view() {
    return FleetView.merge(List.copyOf(feed.views().values()));
  }
}
