package tokentail.ingest.parse;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.names.PodLogs;
import tokentail.ingest.names.Rotation;
import tokentail.ingest.parse.text.Checked;

/**
 * The server that is named after a file on a shipper's machine.
 *
 * @param folder empty if the path is a pod's, whose name is unique by itself
 */
record ShippedFile(String server, String folder) {
  private static final String CONTAINERS_TAG = "var.log.containers.";

  /** A logger's own field of the same name holds a URL's path or a source file. */
  private static final Pattern NOT_A_LOG =
      Pattern.compile("^/v\\d/|^/\\w*$|\\.(?:py|go|rs|cpp)(?::\\d+)?$");

  private static final int MOST_REMEMBERED = 20_000;
  private static final Map<String, ShippedFile> KNOWN = new ConcurrentHashMap<>();

  static @Nullable ShippedFile of(String path) {
    ShippedFile known = KNOWN.get(path);
    if (known != null || path.isBlank() || NOT_A_LOG.matcher(path).find()) {
      return known;
    }
    if (KNOWN.size() >= MOST_REMEMBERED) {
      KNOWN.clear();
    }
    ShippedFile file = named(path.replace('\\', '/'));
    if (path.length() <= Checked.LONGEST_TEXT) {
      KNOWN.put(path, file);
    }
    return file;
  }

  /** The name in a Fluent tag, which can be a container's path with dots for slashes. */
  static @Nullable String ofTag(@Nullable String tag) {
    int at = tag == null ? -1 : tag.indexOf(CONTAINERS_TAG);
    ShippedFile file =
        tag == null || at < 0 ? null : of("/" + tag.substring(at + CONTAINERS_TAG.length()));
    return file == null ? tag : file.server;
  }

  private static ShippedFile named(String path) {
    int slash = path.lastIndexOf('/');
    String folder = path.substring(0, slash + 1);
    String live = Rotation.liveName(path.substring(slash + 1), name -> false);
    return PodLogs.serverOf("/" + folder + live)
        .map(pod -> new ShippedFile(pod, ""))
        .orElseGet(() -> new ShippedFile(Rotation.withoutExtension(live), folder));
  }
}
