package tokentail.exporter.replay;

import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tokentail.events.Event;
import tokentail.exporter.detect.Peers;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.exporter.fleet.Fleet;
import tokentail.exporter.fleet.FleetClock;
import tokentail.exporter.fleet.FleetView;
import tokentail.exporter.fleet.Limits;
import tokentail.exporter.fleet.ServerListener;
import tokentail.exporter.labels.Labels;

/**
 * The fleet as it was at each moment of a range. The topic holds events in the order they were
 * ingested, one file after another, so they are first sorted by their own time.
 */
public final class Timeline implements AutoCloseable {
  private final Selection selection;
  private final UnaryOperator<Event> relabel;
  private final Fleet fleet;
  private final SortedEvents events = new SortedEvents();
  private @Nullable Event next;
  private long lastEventMillis = -1;
  private long nowMillis;
  private long applied;

  public Timeline(Selection selection, ExportSettings settings, UnaryOperator<Event> relabel) {
    this.selection = selection;
    this.relabel = relabel;
    this.fleet =
        new Fleet(
            settings, FleetClock.eventTime(() -> nowMillis), new Limits(settings), new Peers());
  }

  public void add(Event event) {
    lastEventMillis = Math.max(lastEventMillis, event.timeMillis());
    events.add(event);
  }

  /**
   * Call after the last {@link #add}: plays what came before the range, and zeroes the counters.
   */
  public void warmUp() {
    next = take();
    advanceTo(selection.fromMillis() - 1);
    fleet.resetCounters();
  }

  /** Applies the events up to and including a time, which must not be earlier than the last. */
  public void advanceTo(long millis) {
    for (; next != null && next.timeMillis() <= millis; next = take()) {
      nowMillis = next.timeMillis();
      fleet.apply(next);
      applied++;
    }
    nowMillis = millis;
    fleet.sweep();
  }

  /**
   * The first time from {@code millis} on at which there can be anything to see, or {@link
   * Long#MAX_VALUE}. This is what makes a gap free.
   */
  public long skipEmptiness(long millis) {
    if (fleet.serverCount() > 0) {
      return millis;
    }
    return next == null ? Long.MAX_VALUE : Math.max(millis, next.timeMillis());
  }

  /** The range's last moment: just before its end, or else the time of its last event. */
  public long lastMillis() {
    return selection.to() == null ? lastEventMillis : selection.toMillis() - 1;
  }

  /** See {@link Fleet#listen}. */
  public void listen(Function<Labels, ServerListener> listeners) {
    fleet.listen(listeners);
  }

  /** Lets time pass for the detectors, up to the present moment. */
  public void review() {
    fleet.review();
  }

  /** See {@link Fleet#abandon}. */
  public void abandon() {
    fleet.abandon();
  }

  /** How many of the events have been applied, from 0 to 1. */
  public double shareApplied() {
    return (double) applied / (double) (events.size() + 1);
  }

  public FleetView view() {
    review();
    return fleet.view();
  }

  private @Nullable Event take() {
    Event event = events.take();
    return event == null ? null : relabel.apply(event);
  }

  @Override
  public void close() {
    events.close();
    fleet.close();
  }
}
