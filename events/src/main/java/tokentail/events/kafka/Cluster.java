package tokentail.events.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * How to reach Kafka, and the one place where clients are made. Settings stack in this order: our
 * defaults, the user's properties, then what correctness rests on.
 */
public final class Cluster implements Clients {
  /** How long one attempt waits for Kafka by default. One-shot commands give up after it. */
  public static final Duration TIMEOUT = Duration.ofSeconds(15);

  private final String bootstrapServers;
  private final Map<String, String> userProperties;
  private final Timeouts timeouts;
  private final BrokerClock brokerClock = new BrokerClock();

  public Cluster(String bootstrapServers, Map<String, String> userProperties) {
    this.bootstrapServers = bootstrapServers;
    this.userProperties = Map.copyOf(userProperties);
    timeouts = new Timeouts(this.userProperties);
  }

  @Override
  public String bootstrapServers() {
    return bootstrapServers;
  }

  @Override
  public long aheadOfBrokersMillis() {
    return brokerClock.aheadMillis();
  }

  @Override
  public Admin admin() {
    return Admin.create(settings(timeouts.admin(), Map.of(), Map.of()));
  }

  /** A consumer of committed records that commits no offsets by itself. */
  @Override
  public Consumer<byte[], byte[]> consumer(Map<String, ?> overrides) {
    Map<String, Object> settings =
        settings(
            timeouts.consumer(),
            Map.of(
                "max.poll.records", 2000, "receive.buffer.bytes", -1, "fetch.max.bytes", 8 << 20),
            Map.of(
                "isolation.level",
                "read_committed",
                "enable.auto.commit",
                false,
                "allow.auto.create.topics",
                false,
                // The other protocol refuses a session time-out, and our choice of assignor.
                "group.protocol",
                "classic",
                "auto.offset.reset",
                "earliest"));
    settings.remove("group.id");
    settings.put("key.deserializer", ByteArrayDeserializer.class);
    settings.put("value.deserializer", ByteArrayDeserializer.class);
    settings.putAll(overrides);
    return new KafkaConsumer<>(settings);
  }

  /** An idempotent producer whose records every in-sync replica acknowledges. */
  @Override
  public Producer<byte[], byte[]> producer(Map<String, ?> overrides) {
    Map<String, Object> settings =
        settings(
            timeouts.producer(),
            Map.of(
                "compression.type",
                "lz4",
                "batch.size",
                128 << 10,
                "buffer.memory",
                8 << 20,
                // The position of a log takes about 500 bytes for each rotated file that is kept.
                "max.request.size",
                8 << 20,
                // An agent that dies in a transaction holds up its partition's readers for this
                // long.
                "transaction.timeout.ms",
                10_000,
                // Back-to-back transactions are refused until the markers of the last are written.
                "retry.backoff.ms",
                20),
            Map.of("enable.idempotence", true, "acks", "all"));
    settings.remove("transactional.id");
    settings.put(BrokerClock.SETTING, brokerClock);
    settings.merge(
        "interceptor.classes",
        BrokerClock.Stamper.class.getName(),
        (theirs, ours) -> theirs.toString().isBlank() ? ours : theirs + "," + ours);
    settings.putAll(overrides);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  private Map<String, Object> settings(
      Map<String, ?> waits, Map<String, ?> defaults, Map<String, ?> required) {
    Map<String, Object> settings = new HashMap<>(defaults);
    settings.putAll(waits);
    settings.put("enable.metrics.push", false);
    settings.put("metric.reporters", "");
    settings.putAll(userProperties);
    settings.putAll(required);
    settings.put("bootstrap.servers", bootstrapServers);
    return settings;
  }
}
