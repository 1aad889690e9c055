package tokentail.ingest.publish;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.jspecify.annotations.Nullable;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.KafkaErrors;
import tokentail.ingest.source.Lease;

/** A transactional producer. After any failure but a refusal it is closed, to be opened anew. */
final class Transactions implements AutoCloseable {
  private final Clients clients;
  private final String id;
  private @Nullable Producer<byte[], byte[]> producer;

  Transactions(Clients clients, String id) {
    this.clients = clients;
    this.id = id;
  }

  /**
   * Kafka says this both to a producer that was replaced and to one whose transaction timed out.
   */
  static boolean isFenced(Throwable error) {
    return error instanceof ProducerFencedException
        || error instanceof InvalidProducerEpochException
        || (error.getCause() != null && isFenced(error.getCause()));
  }

  boolean isOpen() {
    return producer != null;
  }

  /** Fences any other producer of this id, and ends the transaction that it left open. */
  void open() {
    close();
    producer = clients.producer(Map.of("transactional.id", id));
    closingOnFailure(producer::initTransactions);
  }

  int partitionCount(String topic) {
    return requireNonNull(producer).partitionsFor(topic).size();
  }

  /** If this throws, the records may or may not have been committed. */
  void commit(Stream<ProducerRecord<byte[], byte[]>> records) {
    commit(Stream.empty(), ends -> records, List.of(), "");
  }

  /**
   * The same, but it throws {@link LeaseEnded} unless Kafka finds every lease current.
   *
   * @param state gives the records that follow the events, from where those end in each partition
   */
  void commit(
      Stream<ProducerRecord<byte[], byte[]>> events,
      Function<Map<Integer, Long>, Stream<ProducerRecord<byte[], byte[]>>> state,
      List<Lease> leases,
      String positionsTopic) {
    Producer<byte[], byte[]> sender = requireNonNull(producer);
    try {
      sender.beginTransaction();
      AtomicBoolean failed = new AtomicBoolean();
      Map<Integer, Long> ends = new ConcurrentHashMap<>();
      send(
          sender,
          events,
          failed,
          sent -> ends.merge(sent.partition(), sent.offset() + 1, Math::max));
      sender.flush();
      send(sender, state.apply(ends), failed, sent -> {});
      leases.forEach(lease -> prove(sender, lease, positionsTopic));
      sender.commitTransaction();
    } catch (RuntimeException e) {
      if (e instanceof LeaseEnded || KafkaErrors.refusesRecord(e)) {
        // Left open, the transaction would hold up its partitions' readers until it timed out.
        closingOnFailure(sender::abortTransaction);
      } else {
        close();
      }
      throw e;
    }
  }

  /** A failed send fails the commit. If a topic is gone, each further one would wait in vain. */
  private static void send(
      Producer<byte[], byte[]> sender,
      Stream<ProducerRecord<byte[], byte[]>> records,
      AtomicBoolean failed,
      Consumer<RecordMetadata> onSent) {
    Callback note =
        (sent, error) -> {
          if (error != null) {
            failed.set(true);
          } else {
            onSent.accept(sent);
          }
        };
    records.forEachOrdered(
        record -> {
          if (!failed.get()) {
            var unused = sender.send(record, note);
          }
        });
  }

  /**
   * Has the group's coordinator check the lease; the offset itself means nothing. The records go
   * first: if we freeze after the check, the next holder finds our open transaction among the
   * positions, and waits to see how it ends.
   */
  private static void prove(Producer<byte[], byte[]> sender, Lease lease, String positionsTopic) {
    sender.flush();
    try {
      sender.sendOffsetsToTransaction(
          Map.of(new TopicPartition(positionsTopic, lease.partition()), new OffsetAndMetadata(0)),
          lease.member());
    } catch (KafkaException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof CommitFailedException || cause instanceof FencedInstanceIdException) {
          lease.end();
          throw new LeaseEnded();
        }
      }
      throw e;
    }
  }

  void closingOnFailure(Runnable operation) {
    try {
      operation.run();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public void close() {
    Producer<byte[], byte[]> closing = producer;
    producer = null;
    if (closing != null) {
      closing.close(Duration.ZERO);
    }
  }
}
