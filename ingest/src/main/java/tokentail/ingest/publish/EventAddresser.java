package tokentail.ingest.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;
import tokentail.events.EventWriter;
import tokentail.events.Heartbeat;

/** Makes the Kafka records of one transaction's events, and chooses their partitions. */
final class EventAddresser {
  private final String topic;
  private final byte[] key;
  private final IntSupplier partitionCount;
  private final Map<String, Integer> partitions = new HashMap<>();
  private final String host;

  /** The count is asked for only if some event has a route. */
  EventAddresser(String topic, String host, IntSupplier partitionCount) {
    this.topic = topic;
    this.host = host;
    this.partitionCount = partitionCount;
    key = host.getBytes(UTF_8);
  }

  /** Its time stamp is the time of sending, since Kafka deletes or refuses distant ones. */
  ProducerRecord<byte[], byte[]> record(EventRecord event) {
    String route = event.route();
    return new ProducerRecord<>(
        topic, route == null ? null : partitionOf(route), key, event.json());
  }

  /** The heartbeat, and a copy for each other partition that these routes lead to. */
  Stream<ProducerRecord<byte[], byte[]>> records(Heartbeat heartbeat, List<String> routes) {
    EventWriter writer = new EventWriter();
    return Stream.concat(
        Stream.of(new ProducerRecord<>(topic, key, writer.toBytes(heartbeat))),
        routes.stream()
            .map(this::partitionOf)
            .distinct()
            .filter(partition -> !partition.equals(partitionOf(host)))
            .map(
                partition ->
                    new ProducerRecord<>(
                        topic, partition, key, writer.toBytes(heartbeat.asCopy()))));
  }

  /** The partition that Kafka's producer gives to such a key. */
  private Integer partitionOf(String route) {
    return partitions.computeIfAbsent(
        route,
        unused ->
            Utils.toPositive(Utils.murmur2(route.getBytes(UTF_8))) % partitionCount.getAsInt());
  }
}
