package tokentail.ingest.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.micrometer.core.instrument.MockClock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeConfigsResult;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Topics;

/** Kafka's mock clients, joined so that consumers read what producers committed. */
public final class MockKafka implements Clients {
  public static final Topics TOPICS = new Topics("events", "group", 1, Duration.ofDays(1), -1);
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final TopicPartition POSITIONS = new TopicPartition(TOPICS.positions(), 0);

  public final MockClock clock = new MockClock();

  /** Sees each record of a transaction before its commit, and throws to fail it. */
  public volatile Consumer<ProducerRecord<byte[], byte[]>> check = record -> {};

  /** Runs when a commit has taken effect, and throws to lose Kafka's answer. */
  Runnable afterCommit = () -> {};

  /** What goes on in the world while the code under test sleeps. */
  Time.Sleeper meanwhile = duration -> {};

  /** Whether another host's open transaction hides the end of the positions topic. */
  boolean transactionOpen;

  final Time time =
      new Time(
          clock,
          duration -> {
            clock.add(duration);
            meanwhile.sleep(duration);
          });

  private final List<ProducerRecord<byte[], byte[]>> committed = new CopyOnWriteArrayList<>();
  private final List<MockProducer<byte[], byte[]>> made = new CopyOnWriteArrayList<>();
  private final Map<Object, MockProducer<byte[], byte[]>> producers = new HashMap<>();

  /** Refuses the records that hold this text, wrapping the error as a real commit does. */
  public void refuse(String text, RuntimeException error) {
    check =
        record -> {
          if (record.value() != null && new String(record.value(), UTF_8).contains(text)) {
            throw new KafkaException("Cannot execute transactional method", error);
          }
        };
  }

  public void mend() {
    check = record -> {};
  }

  /** Whether a producer has begun a transaction and neither committed nor aborted it. */
  boolean hasUnfinishedTransaction() {
    return made.stream().anyMatch(MockProducer::transactionInFlight);
  }

  /** The committed events of one type. */
  public List<JsonNode> events(String type) {
    return records(TOPICS.events()).stream()
        .map(record -> parse(record.value()))
        .filter(event -> event.get("type").asText().equals(type))
        .toList();
  }

  /** The positions topic, as "key=value" for each record. */
  List<String> stored() {
    return records(TOPICS.positions()).stream()
        .map(
            record ->
                new String(record.key(), UTF_8)
                    + "="
                    + (record.value() == null ? null : new String(record.value(), UTF_8)))
        .toList();
  }

  private List<ProducerRecord<byte[], byte[]>> records(String topic) {
    return committed.stream().filter(record -> record.topic().equals(topic)).toList();
  }

  private static JsonNode parse(byte[] json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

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
  public MockConsumer<byte[], byte[]> consumer(Map<String, ?> overrides) {
    var records = records(TOPICS.positions());
    MockConsumer<byte[], byte[]> consumer =
        new MockConsumer<>("earliest") {
          @Override
          public synchronized ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
            if (position(POSITIONS) == records.size()) {
              clock.add(timeout);
            }
            for (int n = (int) position(POSITIONS); n < records.size(); n++) {
              var record = records.get(n);
              addRecord(new ConsumerRecord<>(record.topic(), 0, n, record.key(), record.value()));
            }
            return super.poll(timeout);
          }
        };
    for (String topic : List.of(TOPICS.events(), TOPICS.positions())) {
      consumer.updatePartitions(topic, List.of(new PartitionInfo(topic, 0, null, null, null)));
    }
    boolean seesOpen = "read_uncommitted".equals(overrides.get("isolation.level"));
    consumer.updateEndOffsets(
        Map.of(POSITIONS, records.size() + (transactionOpen && seesOpen ? 1L : 0L)));
    return consumer;
  }

  @Override
  public MockProducer<byte[], byte[]> producer(Map<String, ?> overrides) {
    MockProducer<byte[], byte[]> producer =
        new MockProducer<>(true, null, new ByteArraySerializer(), new ByteArraySerializer()) {
          @Override
          public void commitTransaction() {
            var records = uncommittedRecords();
            records.forEach(check);
            super.commitTransaction();
            committed.addAll(records);
            afterCommit.run();
          }
        };
    made.add(producer);
    var earlier = producers.put(overrides.get("transactional.id"), producer);
    if (earlier != null && !earlier.closed()) {
      earlier.fenceProducer();
    }
    return producer;
  }
}
