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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tokentail.ingest.names.PodLogs;
import tokentail.ingest.names.Rotation;

/** Names servers after their logs' paths, so that unrelated logs never share a name. */
public final class ServerNames {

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
              .or(() -> PodLogs.serverOf(log.live().toString()))
              .or(() -> PodLogs.serverOf(log.via().toString()));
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
