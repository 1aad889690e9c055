package tokentail.exporter.fleet;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Heartbeat;
import tokentail.events.PathStatus;
import tokentail.exporter.cause.MachineFault;
import tokentail.exporter.detect.Learnt;
import tokentail.exporter.labels.Labels;

/** One machine: what its agent last reported, and its servers. */
final class Host {
  private enum Agent {
    /** No heartbeat so far, as when files were only loaded with {@code ingest --once}. */
    @JsonEnumDefaultValue
    NONE,
    FOLLOWING,
    STOPPED
  }

  static final long SILENCE_MILLIS = 45_000;
  private static final int MOST_KEPT = 16;
  private static final int MOST_FAULTS = 32;

  private Agent agent = Agent.NONE;

  /** Whether only copies of its heartbeats come here, so that another shard shows the agent. */
  private boolean guest;

  private long heardAtMillis;
  private long readThroughMillis;
  private @Nullable ServerClocks clocks;
  private long lagBytes;
  private long lostBytes;
  private long gaps;

  /** The last that a heartbeat carried. */
  private @Nullable List<PathStatus> paths;

  /** By name. Sources of one name are different servers if their labels differ. */
  private final Map<String, List<TrackedServer>> servers = new LinkedHashMap<>();

  /** The latest of the machines whose kernels it reads, oldest first. */
  private final List<MachineFault> faults = new ArrayList<>(0);

  private record Kept(Learnt learnt, long sinceMillis) {}

  /**
   * What was learnt of servers that have stopped, by their name, engine and model. Oldest first.
   */
  private final Map<String, Kept> kept = new LinkedHashMap<>();

  void keep(String server, ModelSeries series, long sinceMillis) {
    Learnt learnt = series.detector().learnt();
    if (!learnt.isEmpty()) {
      kept.put(key(server, series), new Kept(learnt, sinceMillis));
    }
    if (kept.size() > MOST_KEPT) {
      kept.remove(kept.keySet().iterator().next());
    }
  }

  void recall(@Nullable String server, ModelSeries series) {
    Kept before = kept.isEmpty() ? null : kept.remove(key(server, series));
    if (before != null) {
      series.detector().recall(before.learnt());
    }
  }

  /** Forgets what was kept before a time, and returns whether anything is left. */
  boolean keepsAnythingSince(long millis) {
    kept.values().removeIf(old -> old.sinceMillis() < millis);
    return !kept.isEmpty();
  }

  private static String key(@Nullable String server, ModelSeries series) {
    return server + "\t" + series.engineName() + "\t" + series.model();
  }

  /** The server that has this name and these labels. */
  @Nullable TrackedServer find(String name, Labels labels) {
    for (TrackedServer server : servers.getOrDefault(name, List.of())) {
      if (server.labels().equals(labels)) {
        return server;
      }
    }
    return null;
  }

  void add(MachineFault fault) {
    fault.addTo(faults, MOST_FAULTS);
  }

  List<MachineFault> faults() {
    return faults;
  }

  void add(TrackedServer server) {
    servers.computeIfAbsent(server.name(), unused -> new ArrayList<>(1)).add(server);
  }

  void forEachServer(Consumer<TrackedServer> action) {
    servers.values().forEach(namesakes -> namesakes.forEach(action));
  }

  Map<String, List<TrackedServer>> servers() {
    return servers;
  }

  long readThroughMillis(TrackedServer server) {
    return clocks == null ? readThroughMillis : clocks.of(server);
  }

  void heartbeat(Heartbeat beat, long ownMillis) {
    guest = beat.copy();
    agent = beat.stopping() ? Agent.STOPPED : Agent.FOLLOWING;
    heardAtMillis = ownMillis;
    clocks = ServerClocks.after(clocks, readThroughMillis, beat);
    readThroughMillis = advanced(readThroughMillis, beat.readThroughMillis(), beat);
    lagBytes = beat.lagBytes();
    lostBytes = beat.lostBytes();
    gaps = beat.gaps();
    paths = beat.paths().isEmpty() ? paths : beat.paths();
    if (!beat.partitions().isEmpty() || !beat.behind().movedFiles().isEmpty()) {
      advancePartitionClocks(beat, ownMillis);
    }
  }

  /**
   * These go by this heartbeat alone. The host's clocks never go back, so they would be too far on
   * for a partition that it has just taken over.
   */
  private void advancePartitionClocks(Heartbeat beat, long ownMillis) {
    ServerClocks claimed = ServerClocks.after(null, 0, beat);
    Set<String> moved = beat.behind().movedFiles();
    forEachServer(
        server -> {
          Long read = beat.partitions().get(server.file());
          if (read != null) {
            long own = claimed == null ? beat.readThroughMillis() : claimed.of(server);
            server.keepOwnTime(ownMillis).advance(own, read, beat, ownMillis);
          } else if (moved.contains(server.file())) {
            server.keepOwnTime(ownMillis).setReleased(true);
          }
        });
  }

  /**
   * A restarted agent may claim less than it had read, which must not wake idle servers. Time goes
   * back only when the host's own clock does.
   */
  static long advanced(long reachedMillis, long claimedMillis, Heartbeat beat) {
    return Math.max(claimedMillis, Math.min(reachedMillis, beat.timeMillis()));
  }

  void ownClockStepped(long millis) {
    heardAtMillis += millis;
    kept.replaceAll((key, old) -> new Kept(old.learnt(), old.sinceMillis() + millis));
  }

  void heard(long ownMillis) {
    heardAtMillis = ownMillis;
  }

  boolean isWatched(long ownMillis) {
    return agent != Agent.STOPPED && ownMillis - heardAtMillis <= SILENCE_MILLIS;
  }

  boolean hasLostItsAgent(long ownMillis) {
    return agent != Agent.NONE && !isWatched(ownMillis);
  }

  @Nullable AgentView agent(String name, long ownMillis, long forgetAfterMillis) {
    if (guest
        || agent != Agent.FOLLOWING
        || ownMillis - heardAtMillis > SILENCE_MILLIS + forgetAfterMillis) {
      return null;
    }
    return new AgentView(
        name,
        isWatched(ownMillis),
        heardAtMillis,
        lagBytes,
        lostBytes,
        gaps,
        paths == null ? List.of() : paths);
  }
}
