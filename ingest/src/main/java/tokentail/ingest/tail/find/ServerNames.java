package tokentail.ingest.tail.find;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names servers after their logs' paths, so that unrelated logs never share a name. */
public final class ServerNames {
  private static final Pattern POD =
      Pattern.compile(".*/([a-z0-9-]+)_([a-z0-9.-]+)_[A-Za-z0-9-]+/([a-z0-9-]+)/\\d+\\.log");
  private static final Pattern CONTAINER =
      Pattern.compile(".*/([a-z0-9.-]+)_([a-z0-9-]+)_([a-z0-9-]+)-[0-9a-f]{64}\\.log");

  /** The path by which each name's log was found. A link keeps its name when it is repointed. */
  private final Map<String, Path> taken = new HashMap<>();

  public void reserve(String name, Path via) {
    taken.putIfAbsent(name, via);
  }

  public void release(String name, Path via) {
    taken.remove(name, via);
  }

  /** Names logs that were found together, by live path. Earlier logs keep the names they have. */
  public Map<Path, String> assign(Collection<Found> logs) {
    Map<Path, String> names = new HashMap<>();
    Map<Found, Iterator<String>> open = new LinkedHashMap<>();
    Map<String, Long> stems =
        Stream.concat(taken.values().stream(), logs.stream().map(Found::via))
            .distinct()
            .collect(Collectors.groupingBy(ServerNames::stem, Collectors.counting()));
    for (Found log : logs) {
      Optional<String> fixed =
          Optional.ofNullable(log.configuredName())
              .or(() -> kubernetes(log.live().toString()))
              .or(() -> kubernetes(log.via().toString()));
      if (fixed.isPresent()) {
        names.put(log.live(), fixed.get());
      } else {
        open.put(log, choices(log, stems.getOrDefault(stem(log.via()), 0L) > 1).iterator());
      }
    }
    while (!open.isEmpty()) {
      Map<String, List<Found>> wanted = new HashMap<>();
      open.forEach(
          (log, choices) ->
              wanted.computeIfAbsent(choices.next(), name -> new ArrayList<>()).add(log));
      wanted.forEach(
          (name, rivals) -> {
            Path owner = taken.get(name);
            for (Found log : rivals) {
              if ((owner == null ? rivals.size() == 1 : owner.equals(log.via()))
                  || !requireNonNull(open.get(log)).hasNext()) {
                names.put(log.live(), name);
                reserve(name, log.via());
                open.remove(log);
              }
            }
          });
    }
    return names;
  }

  /** The name {@code namespace/pod/container}, if the path is that of a pod's log. */
  public static Optional<String> kubernetes(String path) {
    Matcher pod = POD.matcher(path);
    if (pod.matches()) {
      return Optional.of(pod.group(1) + "/" + pod.group(2) + "/" + pod.group(3));
    }
    Matcher container = CONTAINER.matcher(path);
    return container.matches()
        ? Optional.of(container.group(2) + "/" + container.group(1) + "/" + container.group(3))
        : Optional.empty();
  }

  private static String stem(Path path) {
    return Rotation.withoutExtension(path.toString());
  }

  /**
   * The names to try, shortest first. For {@code /var/a/server.log}, found in {@code /var/a}, they
   * are {@code server}, {@code a/server}, {@code var/a/server} and the whole path. Twins such as
   * {@code job.out} and {@code job.err} share every folder, so they keep their extensions.
   */
  private static List<String> choices(Found log, boolean hasTwin) {
    Path path =
        log.via()
            .resolveSibling(Rotation.liveName(log.via().getFileName().toString(), name -> false));
    int count = path.getNameCount();
    List<String> choices = new ArrayList<>();
    for (int first = Math.min(log.pattern().base().getNameCount(), count - 1);
        first >= 0;
        first--) {
      Path part = path.subpath(first, count);
      choices.add(hasTwin ? part.toString() : stem(part));
    }
    choices.add(path.toString());
    return choices;
  }
}
