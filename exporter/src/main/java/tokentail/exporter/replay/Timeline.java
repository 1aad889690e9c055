package tokentail.exporter.replay;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tokentail.events.Event;
import tokentail.events.Observation;
import tokentail.events.Source;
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
  private final Limits limits;
  private final Fleet fleet;
  private final SortedEvents events = new SortedEvents();
  private final StrayStamps stamps = new StrayStamps(this::sort);

  /** The time of the last line of each log that is not known to have stayed silent after it. */
  private final Map<Source, long[]> logEnds = new HashMap<>();

  private Predicate<Observation> mayBeCutOff = event -> false;
  private @Nullable Event next;
  private long lastEventMillis = -1;
  private long nowMillis;
  private long applied;

  public Timeline(Selection selection, ExportSettings settings, UnaryOperator<Event> relabel) {
    this.selection = selection;
    this.relabel = relabel;
    this.limits = new Limits(settings);
    this.fleet = new Fleet(settings, FleetClock.eventTime(() -> nowMillis), limits, new Peers());
  }

  /** Whether there were more servers than the settings allow. */
  public boolean droppedServers() {
    return limits.timesExceeded(Limits.Limit.SERVERS) > 0;
  }

  /**
   * Has the time stand still for a server once its log ends, if the test holds for that log's
   * lines. Call it before the first {@link #add}.
   */
  public void stopAtEndsOfLogs(Predicate<Observation> test) {
    mayBeCutOff = test;
  }

  public void add(Event event) {
    stamps.add(event);
  }

  private void sort(Event event) {
    if (event instanceof Observation seen && mayBeCutOff.test(seen)) {
      long[] end = logEnds.computeIfAbsent(seen.source(), unused -> new long[1]);
      end[0] = Math.max(end[0], seen.timeMillis());
    } else if (event instanceof Observation seen && !logEnds.isEmpty()) {
      logEnds.remove(seen.source());
    }
    if (event.timeMillis() < selection.toMillis()) {
      lastEventMillis = Math.max(lastEventMillis, event.timeMillis());
      events.add(event);
    }
  }

  /**
   * Call after the last {@link #add}: plays what came before the range, and zeroes the counters.
   */
  public void warmUp() {
    stamps.finish();
    next = take();
    advanceTo(selection.fromMillis() - 1);
    fleet.resetCounters();
  }

  /** Applies the events up to and including a time, which must not be earlier than the last. */
  public void advanceTo(long millis) {
    for (; next != null && next.timeMillis() <= millis; next = take()) {
      nowMillis = next.timeMillis();
      fleet.apply(next);
      if (!logEnds.isEmpty() && next instanceof Observation seen) {
        long[] end = logEnds.get(seen.source());
        if (end != null && end[0] == nowMillis) {
          fleet.endsWith(seen);
        }
      }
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
