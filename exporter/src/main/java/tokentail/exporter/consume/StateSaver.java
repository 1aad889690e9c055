package tokentail.exporter.consume;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.KafkaErrors;
import tokentail.events.kafka.TopicWatch;

/** Writes snapshots on a thread of its own, so that events flow while Kafka takes them. */
final class StateSaver implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StateSaver.class);

  private final StateStore store;
  private final Clients cluster;
  private final TopicWatch watch;
  private final Counter saves;
  private final Counter failures;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          task -> {
            Thread saver = new Thread(task, "state-saver");
            saver.setDaemon(true);
            return saver;
          });
  private CompletableFuture<?> latest = CompletableFuture.completedFuture(null);
  private @Nullable String trouble;

  StateSaver(StateStore store, Clients cluster, TopicWatch watch, MeterRegistry meters) {
    this.watch = watch;
    this.store = store;
    this.cluster = cluster;
    saves = counter(meters, "ok");
    failures = counter(meters, "failed");
  }

  private static Counter counter(MeterRegistry meters, String outcome) {
    return Counter.builder("tokentail.exporter.state.saves")
        .description("Attempts to save the exporter's state.")
        .tag("outcome", outcome)
        .register(meters);
  }

  boolean isBusy() {
    return !latest.isDone();
  }

  /** Saves in the background. A failure costs only a longer catch-up after a restart. */
  void submit(List<Snapshot> snapshots) {
    latest = CompletableFuture.runAsync(() -> saveOrWarn(snapshots), thread);
  }

  /** Saves, and throws if that fails. */
  void saveNow(List<Snapshot> snapshots) {
    latest = CompletableFuture.runAsync(() -> store.save(snapshots), thread);
    try {
      latest.get();
      saves.increment();
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      failures.increment();
      throw new KafkaException(e.getCause());
    }
  }

  /** Gives what was submitted so long to finish. */
  void await(Duration patience) {
    try {
      latest.get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      LOG.debug("the next owner resumes from an earlier state", e);
    }
  }

  private void saveOrWarn(List<Snapshot> snapshots) {
    try {
      store.save(snapshots);
      saves.increment();
      trouble = null;
    } catch (RuntimeException e) {
      failures.increment();
      String explanation =
          KafkaErrors.explain(
              e instanceof KafkaException kafka ? watch.diagnose(kafka) : e, cluster);
      if (!explanation.equals(trouble) && !thread.isShutdown()) {
        LOG.warn("could not save the exporter's state: {}", explanation);
      }
      trouble = explanation;
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
    store.close();
  }
}
