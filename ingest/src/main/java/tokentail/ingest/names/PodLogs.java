package tokentail.ingest.names;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The paths at which kubelet keeps the logs of containers. */
public final class PodLogs {
  private static final Pattern POD =
      Pattern.compile(".*/([a-z0-9-]+)_([a-z0-9.-]+)_[A-Za-z0-9-]+/([a-z0-9-]+)/\\d+\\.log");
  private static final Pattern CONTAINER =
      Pattern.compile(".*/([a-z0-9.-]+)_([a-z0-9-]+)_([a-z0-9-]+)-[0-9a-f]{64}\\.log");

  private PodLogs() {}

  /** The name {@code namespace/pod/container}, if the path is that of a pod's log. */
  public static Optional<String> serverOf(String path) {
    Matcher pod = POD.matcher(path);
    if (pod.matches()) {
      return Optional.of(pod.group(1) + "/" + pod.group(2) + "/" + pod.group(3));
    }
    Matcher container = CONTAINER.matcher(path);
    return container.matches()
        ? Optional.of(container.group(2) + "/" + container.group(1) + "/" + container.group(3))
        : Optional.empty();
  }
}
