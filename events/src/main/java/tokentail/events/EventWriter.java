package tokentail.events;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Encodes events as JSON. Absent and non-finite values are left out. Not thread-safe. */
public final class EventWriter implements FieldSink {
  static final int VERSION = 1;
  static final byte[] START = ("{\"v\":" + VERSION).getBytes(US_ASCII);
  private static final byte[] TRUE = "true".getBytes(US_ASCII);
  private static final byte[] FALSE = "false".getBytes(US_ASCII);

  private final JsonBuffer out = new JsonBuffer();
  private final JsonBuffer.Times eventTimes = out.new Times();
  private final JsonBuffer.Times readTimes = out.new Times();
  private @Nullable Source lastSource;
  private byte[] lastSourceJson = {};

  /** The value of the event's Kafka record. */
  public byte[] toBytes(Event event) {
    encode(event);
    return Arrays.copyOf(out.bytes(), out.size());
  }

  /** Writes the event as one line of JSON Lines. */
  public void writeLine(Event event, OutputStream stream) throws IOException {
    encode(event);
    out.raw('\n');
    stream.write(out.bytes(), 0, out.size());
  }

  /** Takes the value of an event's Kafka record, in an array that is then used again. */
  @FunctionalInterface
  public interface Receiver {
    void accept(byte[] json, int length);
  }

  public void writeTo(Event event, Receiver receiver) {
    encode(event);
    receiver.accept(out.bytes(), out.size());
  }

  private void encode(Event event) {
    out.clear();
    out.raw(START);
    constant(Field.TYPE, event.type());
    out.raw(Field.TIME.prefix);
    eventTimes.write(event.timeMillis());
    out.raw(Field.OBSERVED_AT.prefix);
    readTimes.write(event.observedAtMillis());
    if (event instanceof Observation observation) {
      write(observation);
    } else {
      write((Heartbeat) event);
    }
    out.raw('}');
  }

  private void write(Heartbeat heartbeat) {
    text(Field.HOST, heartbeat.host());
    out.raw(Field.READ_THROUGH.prefix);
    readTimes.write(heartbeat.readThroughMillis());
    count(Field.LAG_BYTES, heartbeat.lagBytes());
    count(Field.LOST_BYTES, heartbeat.lostBytes());
    count(Field.GAPS, heartbeat.gaps());
    flagIfTrue(Field.STOPPING, heartbeat.stopping());
    Behind behind = heartbeat.behind();
    if (!behind.throughMillis().isEmpty()) {
      out.raw(Field.OTHERS_READ_THROUGH.prefix);
      readTimes.write(behind.othersThroughMillis());
      times(Field.BEHIND, behind.throughMillis());
    }
    times(Field.PARTITIONS, heartbeat.partitions());
    flagIfTrue(Field.COPY, heartbeat.copy());
    if (!heartbeat.paths().isEmpty()) {
      out.raw(Field.PATHS.prefix);
      char before = '[';
      for (PathStatus status : heartbeat.paths()) {
        out.raw(before);
        before = ',';
        members(PathMembers.of(status));
      }
      out.raw(']');
    }
  }

  private void times(Field field, Map<String, Long> millis) {
    Map<String, String> times = new LinkedHashMap<>();
    millis.forEach((key, time) -> times.put(key, Instant.ofEpochMilli(time).toString()));
    object(field, times);
  }

  private void write(Observation event) {
    flagIfTrue(Field.TIME_ESTIMATED, event.timeEstimated());
    write(event.source());
    count(Field.OFFSET, event.offset());
    constant(Field.ORIGIN, event.origin());
    if (event.source().depth() > 0) {
      count(Field.SOURCE_DEPTH, (long) event.source().depth());
    }
    flagIfTrue(Field.BACKFILL, event.backfill());
    flagIfTrue(Field.STALE, event.stale());
    text(Field.ENGINE, event.engine());
    text(Field.MODEL, event.model());
    text(Field.WORKER, event.worker());
    event.body().writeTo(this);
  }

  private void write(Source source) {
    if (source.equals(lastSource)) {
      out.raw(lastSourceJson);
      return;
    }
    int start = out.size();
    text(Field.HOST, source.host());
    text(Field.SERVER, source.server());
    object(Field.LABELS, source.labels());
    text(Field.FILE, source.file());
    lastSource = source;
    lastSourceJson = Arrays.copyOfRange(out.bytes(), start, out.size());
  }

  private static Object wholeIfItIs(double value) {
    if (value == Math.rint(value) && Math.abs(value) < 1e15) {
      return (long) value;
    }
    return value;
  }

  @Override
  public void text(Field field, @Nullable String value) {
    if (value != null) {
      out.raw(field.prefix);
      out.string(value);
    }
  }

  @Override
  public void count(Field field, @Nullable Long value) {
    if (value != null) {
      out.raw(field.prefix);
      out.number(value.longValue());
    }
  }

  @Override
  public void number(Field field, @Nullable Double value) {
    if (value != null && Double.isFinite(value)) {
      out.raw(field.prefix);
      out.number(value.doubleValue());
    }
  }

  @Override
  public void numbers(Field field, Map<String, Double> values) {
    if (field == Field.SETTINGS) {
      Map<String, Object> whole = new LinkedHashMap<>();
      values.forEach((name, value) -> whole.put(name, wholeIfItIs(value)));
      object(field, whole);
    } else {
      object(field, values);
    }
  }

  @Override
  public void texts(Field field, Map<String, String> values) {
    object(field, values);
  }

  @Override
  public void flag(Field field, @Nullable Boolean value) {
    if (value != null) {
      out.raw(field.prefix);
      out.raw(value ? TRUE : FALSE);
    }
  }

  /** Writes the strings and finite numbers of a map, or nothing if it has none. */
  private void object(Field field, Map<String, ?> members) {
    if (members.isEmpty()) {
      return;
    }
    for (Object value : members.values()) {
      if (isWritten(value)) {
        out.raw(field.prefix);
        members(members);
        return;
      }
    }
  }

  private static boolean isWritten(@Nullable Object value) {
    return value != null && !(value instanceof Double number && !Double.isFinite(number));
  }

  private void members(Map<String, ?> members) {
    boolean open = false;
    for (Map.Entry<String, ?> member : members.entrySet()) {
      Object value = member.getValue();
      if (value == null || !isWritten(value)) {
        continue;
      }
      out.raw(open ? ',' : '{');
      open = true;
      out.string(member.getKey());
      out.raw(':');
      if (value instanceof Double number) {
        out.number(number.doubleValue());
      } else if (value instanceof Long count) {
        out.number(count.longValue());
      } else {
        out.string(value.toString());
      }
    }
    out.raw('}');
  }
}
