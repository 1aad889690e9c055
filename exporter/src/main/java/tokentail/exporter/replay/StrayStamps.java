package tokentail.exporter.replay;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.DecodeBatch;
import tokentail.events.Event;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.PrefillBatch;
import tokentail.events.Source;

/**
 * Corrects a stamp that is far from those of the lines around it, such as one from 1970. Sorted by
 * it, the line would stand alone in time, and the silence beside it would look like a stall.
 */
final class StrayStamps {
  private static final long FAR_MILLIS = Duration.ofDays(1).toMillis();

  /** For a log's first or last line, which has a neighbour on only one side. */
  private static final long FAR_AT_AN_END_MILLIS = Duration.ofDays(30).toMillis();

  private static final long NONE = Long.MIN_VALUE;
  private static final int MOST_LOGS = 200_000;
  private static final int MOST_HELD = 100;

  private final Consumer<Event> next;
  private final Map<Source, Neighbours> logs = new LinkedHashMap<>();
  private @Nullable Source lastSource;
  private @Nullable Neighbours lastLog;

  StrayStamps(Consumer<Event> next) {
    this.next = next;
  }

  /** The events of one file must come in the order of their lines. */
  void add(Event event) {
    if (event instanceof Observation seen && seen.origin() == Origin.LOG) {
      if (!seen.source().equals(lastSource)) {
        lastSource = seen.source();
        lastLog =
            logs.computeIfAbsent(
                lastSource, unused -> logs.size() < MOST_LOGS ? new Neighbours() : null);
      }
      if (lastLog != null) {
        lastLog.add(seen);
        return;
      }
    }
    next.accept(event);
  }

  /** Passes on what is still held. */
  void finish() {
    logs.values().forEach(log -> log.release(NONE));
  }

  /**
   * Other lines may truly stand alone, as the start of a server that was first used months later
   * does.
   */
  private static boolean isBatchLine(Observation event) {
    return event.body() instanceof DecodeBatch || event.body() instanceof PrefillBatch;
  }

  private final class Neighbours {
    private long beforeMillis = NONE;

    /**
     * The events with the stamp in doubt. Lines that have no stamp take that of the line before.
     */
    private final List<Observation> held = new ArrayList<>(0);

    void add(Observation event) {
      long millis = event.timeMillis();
      if (!held.isEmpty() && (millis != held.get(0).timeMillis() || held.size() == MOST_HELD)) {
        release(millis);
      }
      if (!held.isEmpty() || beforeMillis == NONE || Math.abs(millis - beforeMillis) > FAR_MILLIS) {
        held.add(event);
      } else {
        beforeMillis = millis;
        next.accept(event);
      }
    }

    void release(long afterMillis) {
      if (held.isEmpty()) {
        return;
      }
      long millis = held.get(0).timeMillis();
      long neighbour = beforeMillis == NONE ? afterMillis : beforeMillis;
      boolean atAnEnd = beforeMillis == NONE || afterMillis == NONE;
      boolean stray =
          atAnEnd
              ? neighbour != NONE
                  && isBatchLine(held.get(0))
                  && Math.abs(millis - neighbour) > FAR_AT_AN_END_MILLIS
              : millis < Math.min(beforeMillis, afterMillis) - FAR_MILLIS
                  || millis > Math.max(beforeMillis, afterMillis) + FAR_MILLIS;
      held.forEach(event -> next.accept(stray ? event.withTime(neighbour) : event));
      held.clear();
      beforeMillis = stray ? neighbour : millis;
    }
  }
}
