package tokentail.events.kafka;

import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;

/**
 * Where code gets its Kafka clients. {@link Cluster} makes real ones, and tests hand out Kafka's
 * mocks. Each call makes a new client, which the caller closes.
 */
public interface Clients {
  /** The address to name in messages. */
  String bootstrapServers();

  Admin admin();

  Consumer<byte[], byte[]> consumer(Map<String, ?> overrides);

  Producer<byte[], byte[]> producer(Map<String, ?> overrides);

  /** How far this machine's clock is ahead of the brokers'. It is 0 until they refuse a stamp. */
  default long aheadOfBrokersMillis() {
    return 0;
  }
}
