package tokentail.ingest.publish;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import tokentail.events.Failure;
import tokentail.events.Heartbeat;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.KafkaErrors;
import tokentail.events.kafka.TopicWatch;
import tokentail.events.kafka.Topics;
import tokentail.ingest.source.Lease;
import tokentail.ingest.source.LogSource;
import tokentail.ingest.source.PositionChange;
import tokentail.ingest.source.StoredPositions;

/**
 * Holds a host's role, and commits each transaction exactly once. Every method blocks through any
 * outage, until Kafka has answered or the thread is interrupted.
 */
final class Session implements AutoCloseable {
  /** How long a new agent is given to commit its claim after it has fenced us. */
  private static final Duration CLAIM_WAIT = Duration.ofSeconds(3);

  private static final Duration CLAIM_PAUSE = Duration.ofMillis(300);

  /** What earlier runs left, and the logs that a running agent keeps for itself. */
  record Start(StoredPositions positions, AgentProgress progress, Set<String> taken) {}

  /**
   * What one transaction stores: events, then one heartbeat or none, then positions.
   *
   * @param routes where the heartbeat must be heard too
   */
  record Transaction(
      List<EventRecord> events,
      @Nullable Heartbeat heartbeat,
      List<String> routes,
      Collection<PositionChange<?>> positions,
      long readThroughMillis,
      long lostBytes,
      long gaps,
      boolean last) {
    Stream<ProducerRecord<byte[], byte[]>> records(EventAddresser addresser) {
      return Stream.concat(
          events.stream().map(addresser::record),
          Stream.ofNullable(heartbeat).flatMap(beat -> addresser.records(beat, routes)));
    }

    List<Lease> leases() {
      return positions.stream()
          .map(PositionChange::lease)
          .filter(Objects::nonNull)
          .distinct()
          .toList();
    }

    int size() {
      return events.size() + (heartbeat == null ? 0 : 1);
    }
  }

  private final Clients clients;
  private final Topics topics;
  private final String host;

  private final Role role;
  private final Time time;
  private final String owner = UUID.randomUUID().toString();
  private final PositionStore store;
  private final Transactions transactions;
  private final Retries retries;
  private final TopicWatch watch;
  private final Counter committed;
  private Map<Integer, Long> eventEnds = Map.of();
  private long sequence;
  private boolean fenced;

  Session(Clients clients, Topics topics, String host, Role role, MeterRegistry meters, Time time) {
    this.clients = clients;
    this.topics = topics;
    this.host = host;
    this.role = role;
    this.time = time;

    store = new PositionStore(clients, topics, host, time);
    transactions = transactionsOf(role);
    retries = new Retries(clients, role == Role.FOLLOW, meters, time);
    watch = new TopicWatch(clients, topics, topics.forIngest());
    committed =
        Counter.builder("tokentail.ingest.events")
            .description("Events committed to Kafka, heartbeats included")
            .register(meters);
  }

  private Transactions transactionsOf(Role holder) {
    return new Transactions(clients, holder.transactionalId(topics.events(), host));
  }

  /** Takes this host's role from whoever had it, and returns where they left off. */
  Start start(LogSource source) throws InterruptedException {
    Claim claim = new Claim(owner, source.claim());
    retries.run(true, watch::ensure);
    retry(
        true,
        () -> {
          store.readCommitted();
          transactions.open();
          transactions.commit(Stream.of(store.record(role, claim)));
        });
    Set<String> taken = new HashSet<>();
    Rival rival = new Rival(store, role.other(), transactionsOf(role.other()), time);
    retry(
        true,
        () -> {
          store.readAll();
          taken.addAll(rival.settle(owner, source));
        });
    AgentProgress before = store.progress(role).orElse(AgentProgress.NONE);
    eventEnds = before.eventEnds();
    return new Start(store.takePositions(), before, taken);
  }

  /** Why nothing can be committed at present. Any thread may ask. */
  Optional<String> problem() {
    return retries.problem();
  }

  /** Commits it, and waits out a refusal like an outage. */
  void commit(Transaction transaction) throws InterruptedException {
    commit(transaction, null);
    committed.increment(transaction.size());
  }

  /** Commits it, unless Kafka refuses one of its records. */
  void offer(Transaction transaction) throws InterruptedException, Refusal {
    AtomicReference<@Nullable RuntimeException> refused = new AtomicReference<>();
    commit(transaction, refused::set);
    RuntimeException error = refused.get();
    if (error != null) {
      throw new Refusal(KafkaErrors.explain(error, clients));
    }
    committed.increment(transaction.size());
  }

  private void commit(Transaction transaction, @Nullable Consumer<RuntimeException> onRefusal)
      throws InterruptedException {
    sequence++;
    List<ProducerRecord<byte[], byte[]>> state = new ArrayList<>();
    transaction.positions().forEach(change -> state.add(store.record(change)));

    List<Lease> leases = transaction.leases();
    retry(
        false,
        () -> {
          if (!transactions.isOpen()) {
            reconnect();
            AgentProgress stored = store.progress(role).orElse(AgentProgress.NONE);
            eventEnds = stored.eventEnds();
            if (stored.owner().equals(owner) && stored.sequence() == sequence) {
              return;
            }
          }
          if (leases.stream().anyMatch(Lease::hasEnded)) {
            throw new LeaseEnded();
          }
          try {
            Map<Integer, Long> ends = new TreeMap<>(eventEnds);
            transactions.commit(
                transaction.records(addresser()),
                sent -> {
                  ends.putAll(sent);
                  return Stream.concat(
                      state.stream(), Stream.of(store.record(role, progress(transaction, ends))));
                },
                leases,
                topics.positions());
            eventEnds = ends;
          } catch (KafkaException | IllegalStateException e) {
            fenced = Transactions.isFenced(e);
            if (onRefusal == null || !KafkaErrors.refusesRecord(e)) {
              throw e;
            }
            onRefusal.accept(e);
          }
        });
  }

  private AgentProgress progress(Transaction transaction, Map<Integer, Long> ends) {
    return new AgentProgress(
        owner,
        sequence,
        transaction.readThroughMillis(),
        transaction.lostBytes(),
        transaction.gaps(),
        transaction.last(),
        ends,
        false);
  }

  private void retry(boolean starting, Retries.Attempt attempt) throws InterruptedException {
    retries.run(
        starting,
        () -> {
          try {
            attempt.run();
          } catch (KafkaException e) {
            throw watch.diagnose(e);
          }
        });
  }

  private EventAddresser addresser() {
    return new EventAddresser(
        topics.events(), host, () -> transactions.partitionCount(topics.events()));
  }

  /**
   * Makes a new producer after a failure. Afterwards the store shows whether the transaction that
   * failed was committed after all.
   *
   * <p>If a second agent has started under our host name, a new producer would fence it, and the
   * two would take turns for ever. So we first look for its claim, and stop if it is there.
   */
  private void reconnect() throws InterruptedException {
    for (long start = time.nanos(); fenced && !time.hasPassed(CLAIM_WAIT, start); ) {
      checkOwner();
      time.sleep(CLAIM_PAUSE);
    }
    checkOwner();
    fenced = false;
    transactions.open();
    transactions.closingOnFailure(this::checkOwner);
  }

  private void checkOwner() {
    store.readAll();
    if (store.claim(role).filter(stored -> !stored.owner().equals(owner)).isPresent()) {
      throw new Failure(
          "fenced: another ingest has taken over as host \""
              + host
              + "\" on topic "
              + topics.events()
              + ", so this one stops. "
              + (role == Role.FOLLOW
                  ? "Give each agent its own --host-name"
                  : "Run one ingest --once at a time for a --host-name"));
    }
  }

  @Override
  public void close() {
    transactions.close();
  }
}
