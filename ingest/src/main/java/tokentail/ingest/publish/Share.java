package tokentail.ingest.publish;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tokentail.events.Behind;
import tokentail.events.Source;
import tokentail.ingest.source.Advance;
import tokentail.ingest.source.PositionChange;

/** One log's events, and the position that they lead to. It can be committed on its own. */
final class Share {
  final String log;
  private final List<EventRecord> events = new ArrayList<>();
  private final Map<String, PositionChange<?>> changes = new LinkedHashMap<>();
  private long eventBytes;
  private final Set<String> liveServers = new HashSet<>();

  Share(String log) {
    this.log = log;
  }

  /** Splits a batch by log. The shares come in the order of their first events. */
  static List<Share> split(Committer.Commit commit) {
    Batch batch = commit.batch();
    Advance advance = commit.advance();
    Map<String, Share> shares = new LinkedHashMap<>();
    Map<Source, String> logs = new HashMap<>();
    List<EventRecord> events = commit.events();
    for (int n = 0; n < events.size(); n++) {
      String log = logs.computeIfAbsent(batch.source(n), advance.logOf());
      Share share = shares.computeIfAbsent(log, Share::new);
      EventRecord event = events.get(n);
      share.events.add(event);
      share.eventBytes += event.json().length;
      if (batch.isLive(n)) {
        share.noteLive(batch.source(n).server());
      }
    }
    for (PositionChange<?> change : advance.changes()) {
      Share share = shares.computeIfAbsent(change.log(), Share::new);
      share.changes.put(change.format().kind() + "\t" + change.name(), change);
    }
    return new ArrayList<>(shares.values());
  }

  /** Adds what the same log gave in a later batch. */
  void append(Share later) {
    events.addAll(later.events);
    changes.putAll(later.changes);
    eventBytes += later.eventBytes;
    later.liveServers.forEach(this::noteLive);
  }

  /**
   * If more servers are blocked than a heartbeat can name, it holds back the time of the whole
   * host. So there is no need to remember more than that.
   */
  private void noteLive(String server) {
    if (liveServers.size() <= Behind.MOST_SELECTORS) {
      liveServers.add(server);
    }
  }

  /** Frees the events and the position, and remembers only the live servers. */
  void clear() {
    events.clear();
    changes.clear();
    eventBytes = 0;
  }

  List<EventRecord> events() {
    return events;
  }

  Collection<PositionChange<?>> positions() {
    return changes.values();
  }

  /** Whether it was read under a lease that has ended. */
  boolean isVoid() {
    return positions().stream().anyMatch(PositionChange::isVoid);
  }

  long eventBytes() {
    return eventBytes;
  }

  /** The running servers that it has had events of, as opposed to results or history. */
  Set<String> liveServers() {
    return liveServers;
  }

  int largestEventBytes() {
    return events.stream().mapToInt(event -> event.json().length).max().orElse(0);
  }

  int largestPositionBytes() {
    return positions().stream().mapToInt(Share::storedBytes).max().orElse(0);
  }

  private static <T> int storedBytes(PositionChange<T> change) {
    T value = change.value();
    return value == null ? 0 : StoredJson.write(value, change.format()).length;
  }
}
