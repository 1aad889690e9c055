package tokentail.ingest.publish;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.ingest.source.LogSource;

/**
 * Keeps a following agent and {@code ingest --once} off each other's logs. Each commits its claim
 * before it reads the other's, so if both start at once, at least one of them sees the overlap. No
 * clocks are compared: a rival is alive if its progress advances while we watch, and is fenced if
 * not.
 */
final class Rival {
  private static final Logger LOG = LoggerFactory.getLogger(Rival.class);

  /** Two heartbeats and some slack. */
  private static final Duration SILENCE = Duration.ofSeconds(12);

  private static final Duration PAUSE = Duration.ofMillis(500);

  private final PositionStore store;
  private final Role role;
  private final Transactions transactions;
  private final Time time;
  private boolean announced;

  /** The role and the transactions are the rival's. */
  Rival(PositionStore store, Role role, Transactions transactions, Time time) {
    this.store = store;
    this.role = role;
    this.transactions = transactions;
    this.time = time;
  }

  /** Returns those of the source's logs that must be left to a running agent. */
  Set<String> settle(String owner, LogSource source) throws InterruptedException {
    Optional<Set<String>> taken;
    do {
      taken = settleOnce(owner, source);
    } while (taken.isEmpty());
    return taken.get();
  }

  /** The same, or empty if the rival has just been evicted or is a {@code --once} still at work. */
  Optional<Set<String>> settleOnce(String owner, LogSource source) throws InterruptedException {
    Set<String> shared =
        store
            .claim(role)
            .filter(theirs -> !hasStopped(theirs))
            .map(theirs -> source.sharedWith(theirs.sources()))
            .orElse(Set.of());
    if (shared.isEmpty()) {
      return Optional.of(shared);
    }
    if (!announced) {
      announced = true;
      LOG.info(
          role == Role.ONCE
              ? "Waiting for an ingest --once that reads some of these files"
              : "Checking whether the ingest that followed some of these files still runs");
    }
    if (!advances()) {
      evict(owner);
    } else if (role == Role.FOLLOW
        && store.progress(role).filter(AgentProgress::stopped).isEmpty()) {
      return Optional.of(shared);
    }
    return Optional.empty();
  }

  private boolean hasStopped(Claim theirs) {
    return store
        .progress(role)
        .filter(progress -> progress.stopped() && progress.owner().equals(theirs.owner()))
        .isPresent();
  }

  private boolean advances() throws InterruptedException {
    Optional<AgentProgress> before = store.progress(role);
    for (long start = time.nanos(); !time.hasPassed(SILENCE, start); ) {
      time.sleep(PAUSE);
      store.readAll();
      if (!store.progress(role).equals(before)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Fences the rival, and replaces its claim by an empty one in our name. If it was alive but cut
   * off from Kafka, it reads that claim when it is back, and stops.
   */
  private void evict(String owner) {
    try (transactions) {
      transactions.open();
      transactions.commit(Stream.of(store.record(role, new Claim(owner, List.of()))));
    }
    store.readAll();
  }
}
