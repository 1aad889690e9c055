package tokentail.exporter.replay;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import tokentail.events.Event;
import tokentail.events.Relay;

/** Takes events in any order, and gives them back by time. A second thread decodes them ahead. */
final class SortedEvents implements AutoCloseable {
  /** Small, since each collection copies the events that wait. */
  private static final int BATCH = 500;

  private static final int BATCHES_AHEAD = 4;

  private final DiskSorter sorter = new DiskSorter(Replay.BUFFER_BYTES);
  private final EventPacker packer = new EventPacker();
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "decoder"));
  private final Deque<CompletableFuture<List<Event>>> ahead = new ArrayDeque<>();
  private @Nullable Iterator<DiskSorter.Entry> entries;
  private Iterator<Event> batch = Collections.emptyIterator();

  void add(Event event) {
    sorter.add(
        ByteBuffer.allocate(Long.BYTES).putLong(event.timeMillis()).array(), packer.pack(event));
  }

  long size() {
    return sorter.size();
  }

  /** The next event, or null after the last. Nothing can be added after the first call. */
  @Nullable Event take() {
    if (!batch.hasNext()) {
      while (ahead.size() < BATCHES_AHEAD) {
        ahead.add(CompletableFuture.supplyAsync(this::decodeBatch, thread));
      }
      batch = Relay.resultOf(ahead.remove()).iterator();
    }
    return batch.hasNext() ? batch.next() : null;
  }

  private List<Event> decodeBatch() {
    entries = entries == null ? sorter.sorted() : entries;
    List<Event> events = new ArrayList<>(BATCH);
    try {
      while (events.size() < BATCH && entries.hasNext()) {
        DiskSorter.Entry entry = entries.next();
        events.add(packer.unpack(ByteBuffer.wrap(entry.key()).getLong(), entry.value()));
      }
    } catch (IOException e) {
      throw new IllegalStateException("an event that was read once cannot be read again", e);
    }
    return events;
  }

  @Override
  public void close() {
    // The thread may still be reading the files, so it closes them itself.
    thread.execute(sorter::close);
    thread.shutdown();
  }
}
