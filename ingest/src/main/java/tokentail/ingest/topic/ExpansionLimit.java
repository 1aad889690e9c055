package tokentail.ingest.topic;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;

/**
 * Ends a poll once its records have come to 4 MiB. Kafka's own limits count compressed bytes, and
 * lines that share a prompt shrink a hundredfold. If a deserializer fails, the consumer returns the
 * records before that one, and offers it again in the next poll. It is public only for Kafka.
 */
public final class ExpansionLimit implements Deserializer<byte[]> {
  private static final String SPENT = "tokentail.spent";
  private static final long MOST_BYTES = 4 << 20;

  private AtomicLong spent = new AtomicLong();

  public ExpansionLimit() {}

  /** The consumer's settings. Set {@code spent} to 0 before each poll. */
  static Map<String, Object> settings(AtomicLong spent) {
    return Map.of("value.deserializer", ExpansionLimit.class, SPENT, spent);
  }

  @Override
  public void configure(Map<String, ?> settings, boolean isKey) {
    spent = (AtomicLong) requireNonNull(settings.get(SPENT));
  }

  @Override
  public byte[] deserialize(String topic, byte[] value) {
    if (spent.getAndAdd(value.length) >= MOST_BYTES) {
      throw new SerializationException("this poll is full");
    }
    return value;
  }

  @Override
  public byte[] deserialize(String topic, Headers headers, byte[] value) {
    byte[] taken = deserialize(topic, value);
    for (Header header : headers) {
      spent.addAndGet(header.value() == null ? 0 : header.value().length);
    }
    return taken;
  }
}
