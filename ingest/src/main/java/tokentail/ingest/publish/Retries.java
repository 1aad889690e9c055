package tokentail.ingest.publish;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.Failure;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.KafkaErrors;

/**
 * Repeats Kafka operations until they work. Any failure that lasts is named in the log, a gauge and
 * {@link #problem}, whether or not we know its kind.
 */
final class Retries {
  private static final Logger LOG = LoggerFactory.getLogger(Retries.class);
  private static final Duration PAUSE = Duration.ofMillis(500);

  /** A failure that is over by then, such as a broker's change of leader, needs no message. */
  private static final Duration HITCH = Duration.ofSeconds(2);

  /** How long a one-shot command bears with a cluster that it had reached. */
  private static final Duration ONE_SHOT_PATIENCE = Duration.ofSeconds(45);

  /** An operation that is safe to repeat. */
  @FunctionalInterface
  interface Attempt {
    void run() throws InterruptedException;
  }

  private final Clients clients;
  private final boolean forever;
  private final Time time;
  private final Counter failures;
  private boolean reached;
  private boolean wasFenced;
  private volatile @Nullable String problem;

  Retries(Clients clients, boolean forever, MeterRegistry meters, Time time) {
    this.clients = clients;
    this.forever = forever;
    this.time = time;
    failures =
        Counter.builder("tokentail.ingest.kafka.failures")
            .description("Attempts to use Kafka that failed and were repeated")
            .register(meters);
    Gauge.builder("tokentail.ingest.kafka.failing", () -> problem == null ? 0 : 1)
        .description("1 while nothing can be committed to Kafka")
        .register(meters);
  }

  /** Why the operation in hand keeps failing. Any thread may ask. */
  Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /**
   * While {@code starting}, wrong settings and missing rights are fatal; later they may be mended.
   */
  void run(boolean starting, Attempt attempt) throws InterruptedException {
    long beganNanos = time.nanos();
    wasFenced = false;
    while (!tryOnce(starting, attempt, beganNanos)) {
      time.sleep(PAUSE);
    }
  }

  /** Returns whether the attempt worked, and throws if it is not to be repeated. */
  boolean tryOnce(boolean starting, Attempt attempt, long beganNanos) throws InterruptedException {
    try {
      attempt.run();
    } catch (InterruptException e) {
      throw new InterruptedException();
    } catch (LeaseEnded e) {
      problem = null;
      throw e;
    } catch (KafkaException | IllegalStateException e) {
      failed(e, starting, beganNanos);
      return false;
    }
    reached = true;
    if (problem != null) {
      problem = null;
      LOG.info("Kafka is back");
    }
    return true;
  }

  private void failed(RuntimeException error, boolean starting, long beganNanos) {
    String fault = KafkaErrors.explain(error, clients);
    boolean patient = forever || (reached && !time.hasPassed(ONE_SHOT_PATIENCE, beganNanos));
    if (!patient || ((starting || !forever) && KafkaErrors.needsOperator(error))) {
      throw new Failure(fault, error);
    }
    failures.increment();
    // Kafka may report a fencing when a transaction has merely timed out. So we try once more: that
    // attempt either works, or names the agent that has replaced us.
    boolean fenced = Transactions.isFenced(error);
    boolean lasts = time.hasPassed(HITCH, beganNanos) && (!fenced || wasFenced);
    wasFenced |= fenced;
    if (lasts && !fault.equals(problem)) {
      problem = fault;
      LOG.warn("{}; retrying, and nothing is lost meanwhile", fault, error);
    }
  }
}
