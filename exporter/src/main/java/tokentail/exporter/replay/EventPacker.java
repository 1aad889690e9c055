package tokentail.exporter.replay;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.Event;
import tokentail.events.EventReader;
import tokentail.events.EventType;
import tokentail.events.EventWriter;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Source;

/**
 * Packs events for a temporary file. Batch and access lines, which are nearly all of a log, become
 * their figures and the number of a head that they share. That is a fifth of the size of their
 * JSON, and far quicker to read. Other events stay JSON.
 */
final class EventPacker {
  private static final int MOST_HEADS = 50_000;
  private static final int AS_JSON = -1;

  /**
   * What repeats from one line to the next.
   *
   * @param words the names of a batch's extra figures, or an access line's method and path
   */
  private record Head(
      EventType type,
      Source source,
      Origin origin,
      @Nullable String engine,
      @Nullable String model,
      @Nullable String worker,
      List<@Nullable String> words,
      boolean backfill,
      boolean timeEstimated,
      boolean stale) {}

  private final Map<Head, Integer> numbers = new HashMap<>();
  private final List<Head> heads = new ArrayList<>();
  private final EventWriter writer = new EventWriter();
  private final EventReader reader = new EventReader();
  private final PackedFigures.Writer figures = new PackedFigures.Writer();

  byte[] pack(Event event) {
    if (event instanceof Observation seen && isPacked(seen.type())) {
      figures.pack(seen.body());
      int head = numberOfHead(seen);
      if (head != AS_JSON) {
        return ByteBuffer.allocate(Integer.BYTES + 2 * Long.BYTES + figures.numbers.position())
            .putInt(head)
            .putLong(seen.offset())
            .putLong(seen.observedAtMillis())
            .put(figures.numbers.flip())
            .array();
      }
    }
    byte[] json = writer.toBytes(event);
    return ByteBuffer.allocate(Integer.BYTES + json.length).putInt(AS_JSON).put(json).array();
  }

  /** Paths with ids in them must leave room for the heads of batch lines. */
  private boolean isPacked(EventType type) {
    return type == EventType.DECODE_BATCH
        || type == EventType.PREFILL_BATCH
        || (type == EventType.HTTP_REQUEST && heads.size() < MOST_HEADS / 2);
  }

  /** {@link #AS_JSON} if the event needs a new head, and there is no room for one. */
  private int numberOfHead(Observation seen) {
    Head head =
        new Head(
            seen.type(),
            seen.source(),
            seen.origin(),
            seen.engine(),
            seen.model(),
            seen.worker(),
            new ArrayList<>(figures.words),
            seen.backfill(),
            seen.timeEstimated(),
            seen.stale());
    Integer number = numbers.get(head);
    if (number == null && heads.size() < MOST_HEADS) {
      number = heads.size();
      numbers.put(head, number);
      heads.add(head);
    }
    return number == null ? AS_JSON : number;
  }

  /** The time is not packed, since it is what events are sorted by. */
  Event unpack(long timeMillis, byte[] packed) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(packed);
    int number = in.getInt();
    if (number == AS_JSON) {
      return requireNonNull(reader.read(Arrays.copyOfRange(packed, Integer.BYTES, packed.length)));
    }
    Head head = heads.get(number);
    long offset = in.getLong();
    long observedAtMillis = in.getLong();
    return new Observation(
        head.source,
        offset,
        head.origin,
        head.backfill,
        observedAtMillis,
        timeMillis,
        head.timeEstimated,
        head.engine,
        head.model,
        head.worker,
        Body.of(head.type, new PackedFigures.Reader(head.words.iterator(), in)),
        head.stale);
  }
}
