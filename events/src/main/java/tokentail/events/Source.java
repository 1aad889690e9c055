package tokentail.events;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Where events come from. One instance is shared by many events; labels are sorted by name.
 *
 * @param collection for results, what their file belongs to: like runs are found across its files
 */
public record Source(
    String host,
    String server,
    String file,
    Map<String, String> labels,
    @Nullable String collection) {
  public Source {
    labels = labels.isEmpty() ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(labels));
  }

  /** A source that belongs to no collection. */
  public Source(String host, String server, String file, Map<String, String> labels) {
    this(host, server, file, labels, null);
  }
}
