package tokentail.exporter.detect;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.labels.Labels;

/**
 * Lets servers compare themselves with others of their group. All the fleets of a process share
 * one, on one thread. It is not saved: after a restart, each server posts itself again.
 */
public final class Peers {
  /** The median of so many stands for a group of any size, and keeps a comparison cheap. */
  private static final int KEPT = 12;

  private static final long AT_WORK_MILLIS = Duration.ofMinutes(10).toMillis();
  private static final long REMEMBERED_MILLIS = Duration.ofDays(1).toMillis();

  /**
   * One server of a group. Times are on the exporter's clock.
   *
   * @param own what one of its workers has learnt
   * @param inherited what the servers before it reached, until it has matched that
   */
  record Peer(Standard own, @Nullable Standard inherited, long postedAtMillis, boolean retired) {
    /**
     * What a server that comes after it is held to. So a slow version never becomes the standard by
     * its numbers.
     */
    Standard legacy() {
      return inherited == null ? own : inherited;
    }

    boolean isAtWork(long nowMillis) {
      return !retired && nowMillis - postedAtMillis <= AT_WORK_MILLIS;
    }
  }

  /** In each group, the server that posted last comes last. */
  private final Map<List<String>, Map<Labels, Peer>> groups = new HashMap<>();

  private final OwnersModels ownersModels = new OwnersModels();

  public Peers() {}

  public OwnersModels ownersModels() {
    return ownersModels;
  }

  void post(List<String> group, Labels server, Peer peer) {
    Map<Labels, Peer> members = groups.computeIfAbsent(group, unused -> new LinkedHashMap<>());
    members.remove(server);
    members.put(server, peer);
    if (members.size() > KEPT) {
      members.remove(members.keySet().iterator().next());
    }
  }

  /** A server that has stopped is nobody's peer, but its replacement can be compared with it. */
  void retire(List<String> group, Labels server) {
    Map<Labels, Peer> members = groups.get(group);
    if (members != null) {
      members.computeIfPresent(
          server,
          (unused, peer) -> new Peer(peer.own(), peer.inherited(), peer.postedAtMillis(), true));
    }
  }

  List<Peer> others(List<String> group, Labels server) {
    return groups.getOrDefault(group, Map.of()).entrySet().stream()
        .filter(member -> !member.getKey().equals(server))
        .map(Map.Entry::getValue)
        .toList();
  }

  /** Forgets the servers that have done no work for a day. */
  public void sweep(long nowMillis) {
    groups
        .values()
        .forEach(
            members ->
                members
                    .values()
                    .removeIf(peer -> nowMillis - peer.postedAtMillis() > REMEMBERED_MILLIS));
    groups.values().removeIf(Map::isEmpty);
    ownersModels.sweep(nowMillis);
  }
}
