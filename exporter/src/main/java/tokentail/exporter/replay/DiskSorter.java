package tokentail.exporter.replay;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Sorts more than fits in memory. Entries with equal keys stay in the order they were added.
 *
 * <p>A run is a file of sorted entries. An entry that sorts after all the earlier ones goes
 * straight to the end of the first run, so a log in the order of its stamps is never sorted. The
 * others are held until there are enough for a further run.
 */
final class DiskSorter implements AutoCloseable {
  /** Keys compare as unsigned bytes. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared with equals.
  record Entry(byte[] key, byte[] value) {}

  private record Head(Entry entry, int run) {}

  private static final Comparator<Entry> BY_KEY = (a, b) -> Arrays.compareUnsigned(a.key, b.key);
  private static final int ENTRY_OVERHEAD_BYTES = 72;
  private static final int MOST_RUNS = 250;

  /** Less than this needs no file. */
  private static final long FIRST_RUN_BYTES = 2 << 20;

  private final long memoryBytes;
  private final List<Entry> held = new ArrayList<>();
  private final List<SpillFile> runs = new ArrayList<>();
  private @Nullable Entry greatest;
  private long heldBytes;
  private long size;

  DiskSorter(long memoryBytes) {
    this.memoryBytes = memoryBytes;
  }

  void add(byte[] key, byte[] value) {
    Entry entry = new Entry(key, value);
    size++;
    if (greatest == null || BY_KEY.compare(entry, greatest) >= 0) {
      greatest = entry;
      if (!runs.isEmpty()) {
        runs.get(0).add(entry);
        return;
      }
    }
    held.add(entry);
    heldBytes += key.length + value.length + ENTRY_OVERHEAD_BYTES;
    if (heldBytes >= memoryBytes || (runs.isEmpty() && heldBytes >= FIRST_RUN_BYTES)) {
      spill();
    }
  }

  long size() {
    return size;
  }

  /** All the entries. Call it once, after the last {@link #add}. */
  Iterator<Entry> sorted() {
    if (runs.isEmpty()) {
      held.sort(BY_KEY);
      return held.iterator();
    }
    if (!held.isEmpty()) {
      spill();
    }
    return merged();
  }

  private void spill() {
    held.sort(BY_KEY);
    runs.add(runOf(held.iterator()));
    held.clear();
    heldBytes = 0;
    // Every run costs a file handle and buffers.
    if (runs.size() == MOST_RUNS) {
      SpillFile all = runOf(merged());
      close();
      runs.add(all);
    }
  }

  private static SpillFile runOf(Iterator<Entry> sorted) {
    SpillFile run = new SpillFile();
    sorted.forEachRemaining(run::add);
    return run;
  }

  private Iterator<Entry> merged() {
    if (runs.size() == 1) {
      return runs.get(0);
    }
    PriorityQueue<Head> heads =
        new PriorityQueue<>(Comparator.comparing(Head::entry, BY_KEY).thenComparingInt(Head::run));
    for (int run = 0; run < runs.size(); run++) {
      heads.add(new Head(runs.get(run).next(), run));
    }
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return !heads.isEmpty();
      }

      @Override
      public Entry next() {
        Head first = heads.remove();
        SpillFile run = runs.get(first.run);
        if (run.hasNext()) {
          heads.add(new Head(run.next(), first.run));
        }
        return first.entry;
      }
    };
  }

  @Override
  public void close() {
    runs.forEach(SpillFile::close);
    runs.clear();
  }
}
