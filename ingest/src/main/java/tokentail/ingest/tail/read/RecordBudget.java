package tokentail.ingest.tail.read;

import io.micrometer.core.instrument.Clock;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.source.MemoryUse;

/**
 * Keeps the unfinished records of all files within one budget.
 *
 * <p>Unfinished records are still on disk, so the largest are {@linkplain LogReader#park parked}
 * and nothing is lost. One reader at a time, the finisher, is outside the budget until its record
 * ends. Without it, readers could park each other for ever, each before the end of its line.
 */
public final class RecordBudget {
  /** A finisher that had no turn for this long, as when its disk fails, loses its place. */
  private static final long TURN_MILLIS = 5_000;

  private final MemoryUse<LogReader> records;
  private final Clock clock;

  private @Nullable LogReader finisher;
  private long finishesFrom;
  private long finisherSeenMillis;

  public RecordBudget(long bytes, Clock clock) {
    records = new MemoryUse<>(bytes);
    this.clock = clock;
  }

  /** Makes the reader the finisher and returns true, unless another one is at work. */
  boolean admit(LogReader reader) {
    if (finisher != null && !finisher.equals(reader)) {
      if (Math.abs(clock.wallTime() - finisherSeenMillis) < TURN_MILLIS) {
        return false;
      }
      records.set(finisher, finisher.recordBytes());
    }
    finisher = reader;
    finishesFrom = reader.recordStart();
    finisherSeenMillis = clock.wallTime();
    return true;
  }

  /** Counts what a reader holds after its turn. It has {@code more} if it can go on at once. */
  public void endTurn(LogReader reader, boolean more) {
    if (reader.equals(finisher)) {
      finisherSeenMillis = clock.wallTime();
      finisher = more && reader.recordStart() == finishesFrom ? reader : null;
    }
    records.set(reader, reader.equals(finisher) ? 0 : reader.recordBytes());
    if (records.isOver() && more && finisher == null && admit(reader)) {
      records.set(reader, 0);
    }
    while (records.isOver()) {
      LogReader largest = records.largest();
      largest.park();
      records.set(largest, 0);
    }
    reader.session().weigh();
  }

  /** The reader's log has ended. */
  public void remove(LogReader reader) {
    records.set(reader, 0);
    reader.session().release();
    finisher = reader.equals(finisher) ? null : finisher;
  }
}
