package tokentail.events;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Names the servers that hold a host's read-through back, so that time can go on for the others.
 *
 * <p>A <i>selector</i> such as {@code server=chat}, {@code file=/logs/a.log} or {@code node=gpu7}
 * stands for the servers whose events have that server name, file or label. One selector can thus
 * name a whole node of a source that has thousands of servers. If several match a server, the
 * earliest time counts.
 *
 * @param othersThroughMillis the read-through of every server that no selector matches
 * @param throughMillis the read-through of each selector's servers
 */
public record Behind(long othersThroughMillis, Map<String, Long> throughMillis) {
  public static final String SERVER = "server";
  public static final String FILE = "file";

  /** Stands for the servers of every file that lies directly under its value, such as a topic. */
  public static final String FOLDER = "folder";

  /**
   * Says that another agent now reads this file, so its servers leave this host. It has no time.
   */
  public static final String MOVED = "moved";

  /** Claims nothing beyond the host's read-through. */
  public static final Behind NONE = new Behind(0, Map.of());

  /** With {@link #MOST_CHARS}, this keeps a heartbeat far below Kafka's limit on a record. */
  public static final int MOST_SELECTORS = 1_000;

  private static final int MOST_CHARS = 32_000;

  /**
   * Keeps the selectors that are furthest behind. If some do not fit, the others' time goes back to
   * theirs, so that no server is said to be read further than it is.
   */
  public Behind {
    List<Map.Entry<String, Long>> earliestFirst =
        throughMillis.entrySet().stream().sorted(Map.Entry.comparingByValue()).toList();
    Map<String, Long> kept = new TreeMap<>();
    long chars = 0;
    for (Map.Entry<String, Long> entry : earliestFirst) {
      chars += entry.getKey().length();
      if (kept.size() == MOST_SELECTORS || chars > MOST_CHARS) {
        othersThroughMillis = Math.min(othersThroughMillis, entry.getValue());
        break;
      }
      kept.put(entry.getKey(), entry.getValue());
    }
    long others = othersThroughMillis;
    kept.entrySet().removeIf(entry -> entry.getValue() >= others && !isMove(entry.getKey()));
    throughMillis = Collections.unmodifiableMap(kept);
  }

  /** The files that another agent now reads. */
  public Set<String> movedFiles() {
    return throughMillis.keySet().stream()
        .filter(Behind::isMove)
        .map(selector -> selector.substring(MOVED.length() + 1))
        .collect(Collectors.toSet());
  }

  private static boolean isMove(String selector) {
    return selector.startsWith(MOVED + "=");
  }

  /**
   * The key is {@link #SERVER}, {@link #FILE}, {@link #FOLDER}, {@link #MOVED} or the name of a
   * label.
   */
  public static String selector(String key, String value) {
    return key + "=" + value;
  }

  /** The same, with these servers read no further than the host's read-through. */
  public Behind holding(Iterable<String> servers, long readThroughMillis) {
    Map<String, Long> all = new HashMap<>(throughMillis);
    servers.forEach(server -> all.put(selector(SERVER, server), readThroughMillis));
    all.replaceAll((selector, millis) -> Math.max(millis, readThroughMillis));
    Behind held = new Behind(othersThroughMillis, all);
    return held.throughMillis.isEmpty() ? NONE : held;
  }
}
