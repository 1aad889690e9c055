package tokentail.ingest.tail;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tokentail.events.PathStatus;
import tokentail.events.PathStatus.Problem;
import tokentail.ingest.tail.find.Discovery;
import tokentail.ingest.tail.find.PathGlob;

/** Says what has come of each log, and of each path that the user gave. */
final class PathStatuses {
  private final Discovery discovery;
  private final Collection<FollowedLog> logs;
  private final Set<PathGlob> ledToLog = new HashSet<>();

  /** The collection is a live view of the logs. */
  PathStatuses(Discovery discovery, Collection<FollowedLog> logs) {
    this.discovery = discovery;
    this.logs = logs;
  }

  void leadsTo(PathGlob pattern, FollowedLog log) {
    log.patterns.add(pattern);
    ledToLog.add(pattern);
  }

  /** One for each log, each folder that cannot be listed, and each path that leads to no log. */
  List<PathStatus> ofFiles() {
    Map<String, PathStatus> rows = new LinkedHashMap<>();
    Set<PathGlob> fruitful = new HashSet<>();
    for (FollowedLog log : logs) {
      add(rows, log.status());
      fruitful.addAll(log.patterns);
    }
    for (PathGlob pattern : discovery.patterns()) {
      addClosed(rows, pattern);
      // A log that a source of the config file describes has that source's pattern, and not the one
      // that found it.
      if (!fruitful.contains(pattern)
          && discovery.closedTo(pattern).isEmpty()
          && logs.stream().noneMatch(log -> pattern.matches(log.found.via()))) {
        add(rows, withoutLogs(pattern));
      }
    }
    return List.copyOf(rows.values());
  }

  /**
   * One for each given path, with the sums over its logs, and one for each file or folder below
   * that has a problem. The list is {@linkplain PathStatus#bounded bounded}.
   */
  List<PathStatus> ofGivenPaths() {
    Map<PathGlob, List<PathStatus>> byPattern = new HashMap<>();
    List<PathStatus> troubled = new ArrayList<>();
    for (FollowedLog log : logs) {
      PathStatus status = log.status();
      boolean isGiven = false;
      for (PathGlob pattern : log.patterns) {
        byPattern.computeIfAbsent(pattern, unused -> new ArrayList<>()).add(status);
        isGiven |= status.problem() != null && pattern.base().equals(log.found.via());
      }
      if (status.problem() != null && !isGiven) {
        troubled.add(status);
      }
    }
    Map<String, PathStatus> rows = new LinkedHashMap<>();
    for (PathGlob pattern : discovery.patterns()) {
      List<PathStatus> files = byPattern.get(pattern);
      add(rows, files == null ? withoutLogs(pattern) : sum(pattern, files));
    }
    // A folder of many unrelated files must not crowd out the given paths.
    int room = Math.max(PathStatus.MOST_ROWS / 2, PathStatus.MOST_ROWS - rows.size());
    Map<String, PathStatus> singles = new LinkedHashMap<>();
    discovery.patterns().forEach(pattern -> addClosed(singles, pattern));
    troubled.forEach(status -> add(singles, status));
    List<PathStatus> below =
        singles.values().stream()
            .filter(status -> !rows.containsKey(status.path()))
            .sorted(Comparator.comparing(status -> status.problem() != Problem.UNREADABLE))
            .limit(room)
            .toList();
    return PathStatus.bounded(Stream.concat(rows.values().stream(), below.stream()).toList());
  }

  /** A path has a problem only if all its logs do, and then it is the commonest of theirs. */
  private static PathStatus sum(PathGlob pattern, List<PathStatus> files) {
    long read = 0;
    long recognised = 0;
    boolean anyFine = false;
    Map<Problem, Integer> problems = new EnumMap<>(Problem.class);
    for (PathStatus file : files) {
      read += file.linesRead();
      recognised += file.linesRecognised();
      if (file.problem() == null) {
        anyFine = true;
      } else {
        problems.merge(file.problem(), 1, Integer::sum);
      }
    }
    Problem problem =
        anyFine
            ? null
            : Collections.max(problems.entrySet(), Map.Entry.comparingByValue()).getKey();
    return new PathStatus(pattern.toString(), files.size(), read, recognised, problem);
  }

  private PathStatus withoutLogs(PathGlob pattern) {
    Problem problem;
    if (!discovery.closedTo(pattern).isEmpty()) {
      problem = Problem.UNREADABLE;
    } else if (!Files.exists(pattern.base())) {
      problem = Problem.NO_SUCH_PATH;
    } else if (discovery.ledToFile(pattern) && !ledToLog.contains(pattern)) {
      problem = Problem.LEFT_OUT;
    } else {
      problem = Problem.NO_FILES;
    }
    return new PathStatus(pattern.toString(), 0, 0, 0, problem);
  }

  private void addClosed(Map<String, PathStatus> rows, PathGlob pattern) {
    for (Path path : discovery.closedTo(pattern)) {
      add(rows, new PathStatus(path.toString(), 0, 0, 0, Problem.UNREADABLE));
    }
  }

  private static void add(Map<String, PathStatus> rows, PathStatus status) {
    rows.putIfAbsent(status.path(), status);
  }
}
