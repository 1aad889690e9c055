package tokentail.cli.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import tokentail.cli.Await;
import tokentail.cli.TestBroker;
import tokentail.events.Behind;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.Event;
import tokentail.events.EventWriter;
import tokentail.events.Heartbeat;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Source;
import tokentail.events.kafka.Cluster;
import tokentail.events.kafka.TopicCreator;
import tokentail.events.kafka.Topics;
import tokentail.exporter.consume.Ranges;

/** A new topic on the shared broker, written in transactions as an agent would. */
final class EventTopic implements AutoCloseable {
  final Cluster cluster = TestBroker.shared().cluster();
  final Topics topics;
  private final EventWriter writer = new EventWriter();
  private final Producer<byte[], byte[]> producer;
  private final Consumer<byte[], byte[]> committed = cluster.consumer(Map.of());
  private final Consumer<byte[], byte[]> uncommitted =
      cluster.consumer(Map.of("isolation.level", "read_uncommitted"));

  EventTopic(int partitions) {
    String name = TestBroker.shared().newTopic();
    topics = new Topics(name, name + ".exporter", partitions, Duration.ofDays(30), -1);
    TopicCreator.ensure(cluster, topics.forExport());
    producer = cluster.producer(Map.of("transactional.id", name, "metadata.max.age.ms", 200));
    producer.initTransactions();
  }

  static Observation logged(String host, String server, long millis, Body body) {
    Source source = new Source(host, server, "/logs/" + server + ".log", Map.of());
    return new Observation(
        source, 0, Origin.LOG, false, millis, millis, false, "sglang", "m", null, body, false);
  }

  static DecodeBatch decode(long running, long queued, double tps) {
    return new DecodeBatch(
        running, queued, 700 * running, 0.25, tps, null, null, null, null, null, Map.of());
  }

  static Heartbeat heartbeat(String host, long millis) {
    return new Heartbeat(
        host, millis, millis, 0, 0, 0, false, Behind.NONE, List.of(), Map.of(), false);
  }

  void send(Event... events) {
    send(List.of(events));
  }

  void send(List<? extends Event> events) {
    commit(events.stream().map(event -> record(event, null)).toList());
  }

  /** As if an agent had sent it at that time. */
  void sendAt(long millis, Event event) {
    commit(List.of(record(event, millis)));
  }

  void sendRaw(String value) {
    commit(
        List.of(
            new ProducerRecord<>(topics.events(), value == null ? null : value.getBytes(UTF_8))));
  }

  void sendAndAbort(Event event) {
    producer.beginTransaction();
    var unused = producer.send(record(event, null));
    producer.flush();
    producer.abortTransaction();
  }

  int partitionsSeen() {
    return producer.partitionsFor(topics.events()).size();
  }

  private ProducerRecord<byte[], byte[]> record(Event event, Long millis) {
    return new ProducerRecord<>(
        topics.events(), null, millis, event.host().getBytes(UTF_8), writer.toBytes(event));
  }

  private void commit(List<ProducerRecord<byte[], byte[]>> records) {
    producer.beginTransaction();
    for (ProducerRecord<byte[], byte[]> record : records) {
      var unused = producer.send(record);
    }
    producer.commitTransaction();
    awaitMarkers();
  }

  /** A commit returns before its markers are written, and only they let readers through. */
  private void awaitMarkers() {
    List<TopicPartition> partitions = Ranges.partitionsOf(uncommitted, topics.events());
    Await.until(
        "the commit",
        () -> committed.endOffsets(partitions).equals(uncommitted.endOffsets(partitions)));
  }

  @Override
  public void close() {
    committed.close();
    uncommitted.close();
    producer.close();
  }
}
