package tokentail.ingest.topic;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tokentail.events.Behind;
import tokentail.events.PathStatus;
import tokentail.events.Source;
import tokentail.ingest.source.SharedPartition;
import tokentail.ingest.source.SourceReader;

/** Turns the times of partitions and shippers into as many selectors as fit a heartbeat. */
final class NodeReadThrough {
  /**
   * Every server's time runs this far behind, so that the many nodes that were heard a moment ago
   * need no selector.
   */
  private static final long GRACE_MILLIS = 10_000;

  /** These leave room for partitions, and for the agent's other sources. */
  private static final int MOST_NODES = 600;

  private static final int MOST_NODE_CHARS = 18_000;

  private record SilentNode(String node, String file, long millis) {}

  private final long othersMillis;
  private final Map<String, Long> selectors = new HashMap<>();
  private final Map<String, SharedPartition> partitions = new TreeMap<>();
  private final List<SilentNode> nodes = new ArrayList<>();

  NodeReadThrough(long nowMillis) {
    othersMillis = nowMillis - GRACE_MILLIS;
  }

  void partition(String file, SharedPartition partition) {
    partitions.put(file, partition);
    partition(file, partition.throughMillis());
  }

  void partition(String file, long millis) {
    hold(Behind.selector(Behind.FILE, file), millis);
  }

  /**
   * Notes how far a node's lines have come. If the node has no name, that time applies to its whole
   * partition, {@code file}.
   */
  void node(String node, String file, long millis) {
    if (node.isEmpty()) {
      partition(file, millis);
    } else if (millis < othersMillis) {
      nodes.add(new SilentNode(node, file, millis));
    }
  }

  /**
   * A heartbeat can name only so many nodes, so it names those that have been silent longest. Each
   * further node holds back the time of its whole partition. Those nodes were heard most recently,
   * so they delay the other servers there the least.
   */
  SourceReader.Status status(long lagBytes, long gaps, List<String> moved, PathStatus path) {
    nodes.sort(Comparator.comparingLong(SilentNode::millis));
    int named = 0;
    int chars = 0;
    for (SilentNode hold : nodes) {
      String selector = Behind.selector(Source.NODE, hold.node());
      if (selectors.containsKey(selector)) {
        continue;
      }
      chars += selector.length();
      if (++named <= MOST_NODES && chars <= MOST_NODE_CHARS) {
        hold(selector, hold.millis());
      } else {
        partition(hold.file(), hold.millis());
      }
    }
    long through = selectors.values().stream().reduce(othersMillis, Math::min);
    moved.forEach(file -> selectors.put(Behind.selector(Behind.MOVED, file), through));
    return new SourceReader.Status(
        through, lagBytes, 0, gaps, new Behind(othersMillis, selectors), List.of(path), partitions);
  }

  private void hold(String selector, long millis) {
    if (millis < othersMillis) {
      selectors.merge(selector, millis, Math::min);
    }
  }
}
