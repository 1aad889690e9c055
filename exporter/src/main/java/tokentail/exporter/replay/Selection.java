package tokentail.exporter.replay;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tokentail.events.Event;
import tokentail.events.EventType;
import tokentail.events.Observation;
import tokentail.events.text.Glob;

/**
 * Which events a replay is about. An empty list or set narrows nothing, except that heartbeats come
 * only when asked for.
 *
 * @param from inclusive, in event time; null for the first event's
 * @param to exclusive, in event time; null for the last event's
 */
public record Selection(
    @Nullable Instant from,
    @Nullable Instant to,
    List<Glob> hosts,
    List<Glob> servers,
    Set<EventType> types) {

  public long fromMillis() {
    return from == null ? 0 : Math.max(0, from.toEpochMilli());
  }

  public long toMillis() {
    return to == null ? Long.MAX_VALUE : to.toEpochMilli();
  }

  /** Whether the event is wanted, whatever its time. */
  public boolean matches(Event event) {
    return (types.isEmpty() ? event instanceof Observation : types.contains(event.type()))
        && wantsHost(event.host())
        && (servers.isEmpty()
            || (event instanceof Observation seen && anyMatches(servers, seen.source().server())));
  }

  boolean wantsHost(String host) {
    return hosts.isEmpty() || anyMatches(hosts, host);
  }

  private static boolean anyMatches(List<Glob> globs, String name) {
    return globs.stream().anyMatch(glob -> glob.matches(name));
  }
}
