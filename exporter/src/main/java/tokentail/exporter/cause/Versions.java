package tokentail.exporter.cause;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.story.Start;

/**
 * When each model's version changed. A new pod has no past of its own, so all of a model's starts
 * count.
 */
final class Versions {
  /** An incident that begins later than this after a start is not put down to its version. */
  private static final long SOON_MILLIS = Duration.ofMinutes(30).toMillis();

  /** While older servers may still be being replaced, or rolled back to. */
  private static final long NEW_MILLIS = Duration.ofDays(1).toMillis();

  /**
   * @param atMillis when the new version was first started
   */
  record Upgrade(String model, String from, String to, long atMillis) {}

  /** By model and version. */
  private final Map<List<String>, Upgrade> upgrades = new HashMap<>();

  Versions(List<Suspect> servers) {
    Map<String, String> latest = new HashMap<>();
    Set<List<String>> seen = new HashSet<>();
    record Launch(String model, String version, long atMillis) {}
    servers.stream()
        .flatMap(
            server ->
                server.starts().stream()
                    .filter(start -> start.version() != null)
                    .map(
                        start ->
                            new Launch(
                                modelOf(server, start),
                                requireNonNull(start.version()),
                                start.timeMillis())))
        .sorted(Comparator.comparingLong(Launch::atMillis))
        .filter(launch -> seen.add(List.of(launch.model(), launch.version())))
        .forEach(
            launch -> {
              String before = latest.put(launch.model(), launch.version());
              if (before != null) {
                upgrades.put(
                    List.of(launch.model(), launch.version()),
                    new Upgrade(launch.model(), before, launch.version(), launch.atMillis()));
              }
            });
  }

  /** A server that names no model stands for one of its own. */
  private static String modelOf(Suspect server, Start start) {
    return requireNonNullElse(
        start.model(), requireNonNullElse(server.model(), server.source().getOrEmpty("server")));
  }

  /** The new version with which a server had just started at a time, if it had. */
  @Nullable Upgrade justBefore(Suspect server, long millis) {
    Start start =
        server.starts().stream()
            .filter(each -> each.timeMillis() <= millis)
            .reduce((earlier, later) -> later)
            .orElse(null);
    if (start == null || start.version() == null || millis - start.timeMillis() > SOON_MILLIS) {
      return null;
    }
    Upgrade upgrade = upgrades.get(List.of(modelOf(server, start), start.version()));
    return upgrade != null && start.timeMillis() - upgrade.atMillis() <= NEW_MILLIS
        ? upgrade
        : null;
  }
}
