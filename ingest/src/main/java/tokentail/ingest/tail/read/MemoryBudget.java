package tokentail.ingest.tail.read;

import io.micrometer.core.instrument.Clock;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.tail.report.Reporter;

/**
 * Keeps the parsers of all logs within one budget.
 *
 * <p>Unfinished records are still on disk, so the largest are {@linkplain LogReader#park parked}
 * and nothing is lost. One reader at a time, the finisher, is outside the budget until its record
 * ends. Without it, readers could park each other for ever, each before the end of its line.
 *
 * <p>What a parser remembers cannot be read again, so the one that has most forgets some.
 */
public final class MemoryBudget {
  /** A finisher that had no turn for this long, as when its disk fails, loses its place. */
  private static final long TURN_MILLIS = 5_000;

  /** The bytes that each reader holds of one kind. */
  private static final class Ledger {
    final Map<LogReader, Long> bytes = new HashMap<>();
    final long limit;
    long total;

    Ledger(long limit) {
      this.limit = limit;
    }

    void set(LogReader reader, long now) {
      Long before = now == 0 ? bytes.remove(reader) : bytes.put(reader, now);
      total += now - (before == null ? 0 : before);
    }

    boolean isOver() {
      return total > limit;
    }

    LogReader largest() {
      return Collections.max(bytes.entrySet(), Map.Entry.comparingByValue()).getKey();
    }
  }

  private final Ledger records;
  private final Ledger state;
  private final Clock clock;
  private final Reporter report;
  private @Nullable LogReader finisher;
  private long finishesFrom;
  private long finisherSeenMillis;
  private boolean warned;

  public MemoryBudget(long recordBytes, long stateBytes, Clock clock, Reporter report) {
    records = new Ledger(recordBytes);
    state = new Ledger(stateBytes);
    this.clock = clock;
    this.report = report;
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
    state.set(reader, reader.stateBytes());
    while (state.isOver()) {
      forget(state.largest());
    }
  }

  private void forget(LogReader reader) {
    reader.forgetSome();
    state.set(reader, reader.stateBytes());
    report.countSkipped("state_forgotten");
    if (!warned) {
      warned = true;
      report.warn(
          "the logs have more prefixes and request ids than fit in "
              + (state.limit >> 20)
              + " MiB, so the oldest are forgotten: their later events may lack a model, or count"
              + " a request twice; raise -Xmx in JAVA_OPTS");
    }
  }

  /** The reader's log has ended. */
  public void remove(LogReader reader) {
    records.set(reader, 0);
    state.set(reader, 0);
    finisher = reader.equals(finisher) ? null : finisher;
  }
}
