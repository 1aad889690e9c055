package tokentail.exporter;

import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeConfigsResult;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Topics;

/** Kafka's mock clients over topics of one partition, which outlive the clients as real ones do. */
final class MockKafka implements Clients {
  static final Topics TOPICS = new Topics("events", "group", 1, Duration.ofDays(1), -1);

  final List<ProducerRecord<byte[], byte[]>> events = new CopyOnWriteArrayList<>();
  final List<ProducerRecord<byte[], byte[]>> states = new CopyOnWriteArrayList<>();

  /** Thrown by every call that needs an answer. A poll stays silent, as a real one does. */
  volatile KafkaException readFailure;

  volatile KafkaException writeFailure;

  /** The consumer that reads events. */
  MockConsumer<byte[], byte[]> member;

  @Override
  public String bootstrapServers() {
    return "mock:9092";
  }

  @Override
  public Admin admin() {
    // The topics exist, so only their settings are asked for. They have none.
    return (Admin)
        Proxy.newProxyInstance(
            Admin.class.getClassLoader(),
            new Class<?>[] {Admin.class},
            (proxy, method, args) ->
                method.getName().equals("close")
                    ? null
                    : new DescribeConfigsResult(
                        ((Collection<?>) args[0])
                            .stream()
                                .collect(
                                    Collectors.toMap(
                                        ConfigResource.class::cast,
                                        any ->
                                            KafkaFuture.completedFuture(
                                                new Config(List.of()))))) {});
  }

  @Override
  public Consumer<byte[], byte[]> consumer(Map<String, ?> overrides) {
    Reader reader = new Reader();
    if (overrides.containsKey("group.id")) {
      member = reader;
    }
    return reader;
  }

  @Override
  public Producer<byte[], byte[]> producer(Map<String, ?> overrides) {
    return new MockProducer<>() {
      @Override
      public synchronized Future<RecordMetadata> send(
          ProducerRecord<byte[], byte[]> record, Callback callback) {
        if (writeFailure != null) {
          return CompletableFuture.failedFuture(writeFailure);
        }
        states.add(record);
        return CompletableFuture.completedFuture(null);
      }
    };
  }

  private List<ProducerRecord<byte[], byte[]>> log(TopicPartition partition) {
    return partition.topic().equals(TOPICS.events()) ? events : states;
  }

  private final class Reader extends MockConsumer<byte[], byte[]> {
    Reader() {
      super("earliest");
      for (String topic : List.of(TOPICS.events(), TOPICS.state())) {
        updatePartitions(topic, List.of(new PartitionInfo(topic, 0, null, null, null)));
        updateBeginningOffsets(Map.of(new TopicPartition(topic, 0), 0L));
      }
    }

    private void answer() {
      if (readFailure != null) {
        throw readFailure;
      }
    }

    @Override
    public synchronized List<PartitionInfo> partitionsFor(String topic) {
      answer();
      return super.partitionsFor(topic);
    }

    @Override
    public synchronized Map<TopicPartition, Long> endOffsets(
        Collection<TopicPartition> partitions) {
      answer();
      partitions.forEach(
          partition -> updateEndOffsets(Map.of(partition, (long) log(partition).size())));
      return super.endOffsets(partitions);
    }

    @Override
    public synchronized Map<TopicPartition, OffsetAndTimestamp> offsetsForTimes(
        Map<TopicPartition, Long> times) {
      return Map.of(new TopicPartition(TOPICS.events(), 0), new OffsetAndTimestamp(0, 0));
    }

    @Override
    public synchronized ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
      for (TopicPartition partition : new ArrayList<>(assignment())) {
        if (readFailure == null && !paused().contains(partition)) {
          for (long offset = position(partition); offset < log(partition).size(); offset++) {
            ProducerRecord<byte[], byte[]> sent = log(partition).get((int) offset);
            addRecord(new ConsumerRecord<>(partition.topic(), 0, offset, sent.key(), sent.value()));
          }
        }
      }
      return super.poll(timeout);
    }
  }
}
