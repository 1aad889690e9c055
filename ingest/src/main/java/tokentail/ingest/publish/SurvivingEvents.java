package tokentail.ingest.publish;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.TopicPartition;
import tokentail.events.kafka.TopicCreator;

/** How much of an events topic is there, when a broker has just started. */
final class SurvivingEvents {
  private final Admin admin;
  private final String topic;
  private final Map<String, Long> producers = new HashMap<>();
  private final Map<Integer, Long> ends = new HashMap<>();
  private final Map<Integer, List<ProducerState>> writers = new HashMap<>();

  SurvivingEvents(Admin admin, String topic) throws InterruptedException {
    this.admin = admin;
    this.topic = topic;
    settledTransactions().forEach(each -> producers.put(each.transactionalId(), each.producerId()));
    Map<TopicPartition, OffsetSpec> all = new HashMap<>();
    requireNonNull(
            TopicCreator.await(admin.describeTopics(List.of(topic)).allTopicNames()).get(topic))
        .partitions()
        .forEach(info -> all.put(new TopicPartition(topic, info.partition()), OffsetSpec.latest()));
    TopicCreator.await(admin.listOffsets(all).all())
        .forEach((at, end) -> ends.put(at.partition(), end.offset()));
    TopicCreator.await(admin.describeProducers(all.keySet()).all())
        .forEach((at, state) -> writers.put(at.partition(), state.activeProducers()));
  }

  /** The broker first finishes the commits that it was in the middle of. */
  private Collection<TransactionListing> settledTransactions() throws InterruptedException {
    while (true) {
      Collection<TransactionListing> all = TopicCreator.await(admin.listTransactions().all());
      if (all.stream().noneMatch(each -> each.state() == TransactionState.PREPARE_COMMIT)) {
        return all;
      }
      Thread.sleep(50);
    }
  }

  /**
   * Whether all the events that this writer had committed by then are there, and count as
   * committed.
   */
  boolean include(String transactionalId, AgentProgress progress) {
    return progress.eventEnds().entrySet().stream()
        .allMatch(
            end ->
                end.getValue()
                    <= open(transactionalId, end.getKey())
                        .map(state -> state.currentTransactionStartOffset().orElseThrow())
                        .orElse(ends.getOrDefault(end.getKey(), 0L)));
  }

  /** Aborts a transaction whose end was cut off. It would hold up every reader for good. */
  void abortRest(String transactionalId) {
    for (int partition : ends.keySet()) {
      open(transactionalId, partition)
          .ifPresent(
              state ->
                  TopicCreator.await(
                      admin
                          .abortTransaction(
                              new AbortTransactionSpec(
                                  new TopicPartition(topic, partition),
                                  state.producerId(),
                                  (short) state.producerEpoch(),
                                  state.coordinatorEpoch().orElse(0)))
                          .all()));
    }
  }

  private Optional<ProducerState> open(String transactionalId, int partition) {
    return writers.getOrDefault(partition, List.of()).stream()
        .filter(state -> state.producerId() == producers.getOrDefault(transactionalId, -1L))
        .filter(state -> state.currentTransactionStartOffset().isPresent())
        .findAny();
  }
}
