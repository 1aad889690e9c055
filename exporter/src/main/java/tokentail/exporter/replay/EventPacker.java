package tokentail.exporter.replay;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.Event;
import tokentail.events.EventReader;
import tokentail.events.EventType;
import tokentail.events.EventWriter;
import tokentail.events.HttpRequest;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.PrefillBatch;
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
      List<String> words,
      boolean backfill,
      boolean timeEstimated,
      boolean stale) {}

  private final Map<Head, Integer> numbers = new HashMap<>();
  private final List<Head> heads = new ArrayList<>();
  private final EventWriter writer = new EventWriter();
  private final EventReader reader = new EventReader();
  private ByteBuffer out = ByteBuffer.allocate(1024);

  byte[] pack(Event event) {
    if (event instanceof Observation seen && packFigures(seen)) {
      return Arrays.copyOf(out.array(), out.position());
    }
    byte[] json = writer.toBytes(event);
    return ByteBuffer.allocate(Integer.BYTES + json.length).putInt(AS_JSON).put(json).array();
  }

  private boolean packFigures(Observation seen) {
    if (seen.body() instanceof DecodeBatch line
        && begin(seen, List.copyOf(line.extra().keySet()))) {
      put(line.runningRequests())
          .put(line.queuedRequests())
          .put(line.usedTokens())
          .put(line.tokenUsage());
      put(line.generationTps())
          .put(line.promptTps())
          .put(line.acceptLength())
          .put(line.acceptRate());
      put(line.prefixCacheHitRate());
      out.put((byte) (line.cudaGraph() == null ? 0 : line.cudaGraph() ? 1 : 2));
      line.extra().values().forEach(out::putDouble);
      return true;
    }
    if (seen.body() instanceof PrefillBatch line
        && begin(seen, List.copyOf(line.extra().keySet()))) {
      put(line.newRequests()).put(line.newTokens()).put(line.cachedTokens()).put(line.tokenUsage());
      put(line.runningRequests()).put(line.queuedRequests()).put(line.promptTps());
      line.extra().values().forEach(out::putDouble);
      return true;
    }
    // Paths with ids in them must leave room for the heads of batch lines.
    if (seen.body() instanceof HttpRequest http
        && heads.size() < MOST_HEADS / 2
        && begin(seen, List.of(http.method(), http.path()))) {
      out.putInt(http.status());
      put(http.durationSeconds());
      return true;
    }
    return false;
  }

  /** Returns false if the event needs a new head, and there is no room for one. */
  private boolean begin(Observation seen, List<String> words) {
    Head head =
        new Head(
            seen.type(),
            seen.source(),
            seen.origin(),
            seen.engine(),
            seen.model(),
            seen.worker(),
            words,
            seen.backfill(),
            seen.timeEstimated(),
            seen.stale());
    Integer number = numbers.get(head);
    if (number == null) {
      if (heads.size() == MOST_HEADS) {
        return false;
      }
      number = heads.size();
      numbers.put(head, number);
      heads.add(head);
    }
    int most = 128 + Double.BYTES * words.size();
    out = out.capacity() < most ? ByteBuffer.allocate(most) : out.clear();
    out.putInt(number).putLong(seen.offset()).putLong(seen.observedAtMillis());
    return true;
  }

  private EventPacker put(@Nullable Number figure) {
    out.put((byte) (figure == null ? 0 : 1));
    if (figure != null) {
      out.putLong(
          figure instanceof Double real ? Double.doubleToRawLongBits(real) : figure.longValue());
    }
    return this;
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
        body(head, in),
        head.stale);
  }

  private static Body body(Head head, ByteBuffer in) {
    if (head.type == EventType.DECODE_BATCH) {
      return new DecodeBatch(
          whole(in),
          whole(in),
          whole(in),
          real(in),
          real(in),
          real(in),
          real(in),
          real(in),
          real(in),
          flag(in),
          extra(head, in));
    }
    return head.type == EventType.PREFILL_BATCH
        ? new PrefillBatch(
            whole(in),
            whole(in),
            whole(in),
            real(in),
            whole(in),
            whole(in),
            real(in),
            extra(head, in))
        : new HttpRequest(head.words.get(0), head.words.get(1), in.getInt(), real(in));
  }

  private static @Nullable Long whole(ByteBuffer in) {
    return in.get() == 0 ? null : in.getLong();
  }

  private static @Nullable Double real(ByteBuffer in) {
    return in.get() == 0 ? null : in.getDouble();
  }

  private static @Nullable Boolean flag(ByteBuffer in) {
    byte flag = in.get();
    return flag == 0 ? null : flag == 1;
  }

  private static Map<String, Double> extra(Head head, ByteBuffer in) {
    Map<String, Double> extra = head.words.isEmpty() ? Map.of() : new LinkedHashMap<>();
    head.words.forEach(name -> extra.put(name, in.getDouble()));
    return extra;
  }
}
