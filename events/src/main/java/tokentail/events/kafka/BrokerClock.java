package tokentail.events.kafka;

import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.ClockSteps;

/**
 * Stamps records with the brokers' time, once they have refused ours. By default, Kafka 4 refuses a
 * record from more than an hour ahead. No request asks a broker for its time, but the refusal names
 * the range that it accepts, so the next attempt succeeds.
 */
public final class BrokerClock {
  /** The producer setting through which a {@link Stamper} is handed its clock. */
  static final String SETTING = "tokentail.broker.clock";

  private static final Logger LOG = LoggerFactory.getLogger(BrokerClock.class);
  private static final Pattern RANGE =
      Pattern.compile("timestamp should be within \\[(-?\\d{1,19}), (-?\\d{1,19})]");
  private static final long SAME_MILLIS = 60_000;

  /** The brokers' time less our monotonic time, which no step of our wall clock changes. */
  private volatile @Nullable Long originMillis;

  BrokerClock() {}

  long aheadMillis() {
    Long origin = originMillis;
    return origin == null ? 0 : System.currentTimeMillis() - (origin + monotonicMillis());
  }

  private synchronized void learn(long brokerMillis) {
    Long before = originMillis;
    long origin = brokerMillis - monotonicMillis();
    originMillis = origin;
    if (before == null || Math.abs(origin - before) > SAME_MILLIS) {
      LOG.warn(
          "This machine's clock is about {} Kafka's: set the one that is wrong. Meanwhile records are stamped with Kafka's time",
          ClockSteps.inWords(aheadMillis(), "ahead of", "behind"));
    }
  }

  /**
   * The broker's time, from a refusal. It gives each end of the range as its time less or plus a
   * limit, and "no limit" is {@code Long.MAX_VALUE}. With two limits, the middle is taken.
   */
  private static OptionalLong timeIn(String refusal) {
    Matcher range = RANGE.matcher(refusal);
    if (!range.find()) {
      return OptionalLong.empty();
    }
    long from = Long.parseLong(range.group(1));
    long to = Long.parseLong(range.group(2));
    return OptionalLong.of(
        from < Long.MIN_VALUE / 2
            ? from + Long.MAX_VALUE
            : to < 0 ? to - Long.MAX_VALUE : from + (to - from) / 2);
  }

  private static long monotonicMillis() {
    return System.nanoTime() / 1_000_000;
  }

  /** Public because Kafka's producer makes it. */
  public static final class Stamper implements ProducerInterceptor<byte[], byte[]> {
    private BrokerClock clock = new BrokerClock();

    public Stamper() {}

    @Override
    public void configure(Map<String, ?> settings) {
      if (settings.get(SETTING) instanceof BrokerClock shared) {
        clock = shared;
      }
    }

    @Override
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
      Long origin = clock.originMillis;
      return origin == null || record.timestamp() != null
          ? record
          : new ProducerRecord<>(
              record.topic(),
              record.partition(),
              origin + monotonicMillis(),
              record.key(),
              record.value(),
              record.headers());
    }

    @Override
    public void onAcknowledgement(RecordMetadata metadata, @Nullable Exception error) {
      if (error != null) {
        timeIn(String.valueOf(error.getMessage())).ifPresent(clock::learn);
      }
    }

    @Override
    public void close() {}
  }
}
