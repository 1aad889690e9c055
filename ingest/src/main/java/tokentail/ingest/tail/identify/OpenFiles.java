package tokentail.ingest.tail.identify;

import io.micrometer.core.instrument.Clock;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Shares file descriptors and decompressors among all logs. The one that was used longest ago gives
 * way, and is opened again when it is next needed.
 */
public final class OpenFiles {
  /** For decompressors beside the largest, so that only one has a window of xz's or zstd's size. */
  private static final long DECOMPRESSOR_BYTES = 16 << 20;

  /** An archive that was not read for this long keeps no other from its turn. */
  private static final long TURN_MILLIS = 5_000;

  private final int mostOpen;
  private final Clock clock;

  // Both are in the order of their last use.
  private final Set<Handle> open = new LinkedHashSet<>();
  private final Set<ArchiveContent> decompressing = new LinkedHashSet<>();

  public OpenFiles(int mostOpen, Clock clock) {
    this.mostOpen = mostOpen;
    this.clock = clock;
  }

  /** Frees a descriptor if all are taken. A file that has lost its name is the last to close. */
  void makeRoom() throws IOException {
    for (int spared = 0; open.size() >= mostOpen; spared++) {
      Handle oldest = open.iterator().next();
      if (oldest.isAtItsPath() || spared >= open.size()) {
        oldest.suspend();
      } else {
        used(oldest);
      }
    }
  }

  void used(Handle handle) {
    open.remove(handle);
    open.add(handle);
  }

  void closed(Handle handle) {
    open.remove(handle);
  }

  /** Notes that an archive needs its decompressor, and frees others until it fits. */
  void decompresses(ArchiveContent archive) throws IOException {
    boolean known = decompressing.remove(archive);
    while (!known && !fitsBeside(archive, List.copyOf(decompressing))) {
      decompressing.iterator().next().rest();
    }
    decompressing.add(archive);
  }

  void rested(ArchiveContent archive) {
    decompressing.remove(archive);
  }

  /**
   * Whether reading this archive would take the decompressor of one that is being read. Two that
   * took turns would each start over at every turn, so the second waits for the end of the first.
   */
  boolean mustWait(ArchiveContent archive) {
    return !decompressing.contains(archive)
        && !fitsBeside(
            archive,
            decompressing.stream()
                .filter(other -> Math.abs(now() - other.readAtMillis()) < TURN_MILLIS)
                .toList());
  }

  long now() {
    return clock.wallTime();
  }

  private static boolean fitsBeside(ArchiveContent archive, List<ArchiveContent> others) {
    long sum = archive.memoryBytes();
    long largest = sum;
    for (ArchiveContent other : others) {
      sum += other.memoryBytes();
      largest = Math.max(largest, other.memoryBytes());
    }
    return sum - largest <= DECOMPRESSOR_BYTES;
  }
}
