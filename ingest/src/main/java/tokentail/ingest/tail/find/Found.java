package tokentail.ingest.tail.find;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.ParserSettings;
import tokentail.ingest.pods.PodServer;

/**
 * A log that a pattern led to.
 *
 * @param live the real path at which the log is written, which identifies it
 * @param via the path that matched, which may go through links
 * @param only the one file of the log that was asked for, or null if its rotations are wanted too
 */
public record Found(Path live, Path via, FileSpec spec, PathGlob pattern, @Nullable Path only) {

  /** The name that the user gave to the server, if any. */
  public @Nullable String configuredName() {
    return spec.config().serverName(captures());
  }

  /** What the pattern captured of the path, by name. */
  public Map<String, String> captures() {
    return pattern.captures(via);
  }

  /** The captures, and a pod's address, for the URLs at which its server is asked. */
  public Map<String, String> addressParts() {
    Map<String, String> parts = new HashMap<>(captures());
    spec.podOf(via).ifPresent(pod -> parts.put(PodServer.IP, pod.ip()));
    return parts;
  }

  public ParserSettings parserSettings(String host, String server) {
    int depth = Math.max(1, via.getNameCount() - pattern.base().getNameCount());
    return spec.config().parserSettings(host, server, captures(), depth);
  }

  /** The settings of a log that has this name inside this file, which is an archive. */
  public ParserSettings memberSettings(String host, String server, String member) {
    return spec.config().parserSettings(host, server, captures(), member.split("/", -1).length);
  }
}
