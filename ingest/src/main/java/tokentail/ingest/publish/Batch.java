package tokentail.ingest.publish;

import static java.util.Objects.requireNonNull;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.EventWriter;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Source;
import tokentail.ingest.source.SharedPartition;

/**
 * The events of one transaction, encoded, while they are gathered and until they are committed.
 * They share one array that is used again, since thousands of small ones would outlive the young
 * heap.
 */
public final class Batch {
  /** Enough to make a commit's cost small. A source may overshoot it by its last read. */
  private static final int FULL_BYTES = 3 << 20;

  private final EventWriter writer = new EventWriter();
  private byte[] bytes = new byte[64 << 10];
  private int[] starts = new int[256];
  private @Nullable Source[] sources = new Source[starts.length];
  private final BitSet live = new BitSet();
  private int count;

  public Batch() {}

  public void add(Observation event) {
    sources[count] = event.source();
    live.set(count, event.origin() == Origin.LOG && !event.backfill());
    writer.writeTo(event, this::append);
  }

  private void append(byte[] json, int length) {
    int start = starts[count];
    int end = start + length;
    if (end > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * Integer.highestOneBit(end));
    }
    if (++count == starts.length) {
      starts = Arrays.copyOf(starts, 2 * count);
      sources = Arrays.copyOf(sources, 2 * count);
    }
    System.arraycopy(json, 0, bytes, start, length);
    starts[count] = end;
  }

  public boolean isEmpty() {
    return count == 0;
  }

  public boolean hasRoom() {
    return starts[count] < FULL_BYTES;
  }

  public void clear() {
    Arrays.fill(sources, 0, count, null);
    count = 0;
  }

  /** Where an event was read. */
  Source source(int index) {
    return requireNonNull(sources[index]);
  }

  /** Whether an event is a running server's, as opposed to a result or history. */
  boolean isLive(int index) {
    return live.get(index);
  }

  /** A view that copies an event only when it is asked for. */
  List<EventRecord> events(Map<String, SharedPartition> partitions) {
    return new AbstractList<>() {
      @Override
      public EventRecord get(int index) {
        SharedPartition from = partitions.isEmpty() ? null : partitions.get(source(index).file());
        return new EventRecord(
            Arrays.copyOfRange(bytes, starts[index], starts[index + 1]),
            from == null ? null : from.route());
      }

      @Override
      public int size() {
        return count;
      }
    };
  }
}
