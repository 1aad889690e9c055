package tokentail.events;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Where events come from. One instance is shared by many events; labels are sorted by name.
 *
 * @param depth for results, how many levels below its source's folder or archive the file lies;
 *     else 0
 */
public record Source(
    String host, String server, String file, Map<String, String> labels, int depth) {
  /** The label that names the machine on which a shipped line was written. */
  public static final String NODE = "node";

  public Source {
    labels = labels.isEmpty() ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(labels));
  }

  /** A source that belongs to no collection. */
  public Source(String host, String server, String file, Map<String, String> labels) {
    this(host, server, file, labels, 0);
  }

  /** The folder or archive among whose files like runs are sought, if the file has one. */
  public @Nullable String collection() {
    int end = file.length();
    for (int level = 0; level < depth && end > 0; level++) {
      end = file.lastIndexOf('/', end - 1);
    }
    return depth <= 0 || end < 0 ? null : file.substring(0, Math.max(1, end));
  }
}
