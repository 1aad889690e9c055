package tokentail.exporter.labels;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A container on Kubernetes, by the name {@code namespace/pod/container} that its server has. */
public record Pod(String namespace, String name, String container) {
  private static final Pattern SERVER = Pattern.compile("([a-z0-9-]+)/([a-z0-9.-]+)/([a-z0-9-]+)");

  /** Kubernetes makes its random suffixes of these characters, so that they spell no words. */
  private static final String RANDOM = "[bcdfghjklmnpqrstvwxz2456789]";

  /** The pod of a Deployment, of a DaemonSet or a Job, or of a StatefulSet or a LeaderWorkerSet. */
  private static final Pattern OWNED =
      Pattern.compile("(.+?)-(?:(?:" + RANDOM + "{6,10}-)?" + RANDOM + "{5}|\\d+(?:-\\d+)?)");

  /**
   * Null if the server is no pod. A log in a folder of folders can have such a name too, from its
   * path.
   */
  public static @Nullable Pod of(String server, String file) {
    Matcher parts = SERVER.matcher(server);
    return parts.matches() && !file.contains(server)
        ? new Pod(parts.group(1), parts.group(2), parts.group(3))
        : null;
  }

  /** The Deployment or the like that its name shows, if any. */
  public @Nullable String owner() {
    Matcher owned = OWNED.matcher(name);
    return owned.matches() ? owned.group(1) : null;
  }

  public Labels labels() {
    return Labels.of("namespace", namespace)
        .with("pod", name)
        .with("container", container)
        .with("owner", owner());
  }
}
