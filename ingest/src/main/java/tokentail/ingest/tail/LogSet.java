package tokentail.ingest.tail;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.tail.find.Discovery;
import tokentail.ingest.tail.find.Found;
import tokentail.ingest.tail.find.ServerNames;
import tokentail.ingest.tail.identify.Candidate;
import tokentail.ingest.tail.identify.MovedFiles;
import tokentail.ingest.tail.identify.Plan;

/**
 * The logs that are being read: takes in new ones, names them, and keeps their files sorted out.
 */
final class LogSet {
  private final TailContext context;
  private final Positions positions;
  private final Discovery discovery;
  private final Set<Path> refused;
  private final ServerNames names = new ServerNames();
  private final Map<Path, FollowedLog> logs = new LinkedHashMap<>();
  private final Map<String, List<FollowedLog>> byServer = new HashMap<>();
  private final Set<Path> overLimit = new HashSet<>();
  final PathStatuses statuses;
  private long scannedAtMillis;
  private @Nullable MovedFiles movedFiles;

  LogSet(TailContext context, Positions positions, Set<Path> refused) {
    this.context = context;
    this.positions = positions;
    this.refused = refused;
    discovery =
        new Discovery(
            context.tail().sources(),
            context.tail().descriptions(),
            context.settings().mode() != ReadSettings.Mode.PARSE,
            context.ageLimit(),
            context.folders(),
            context.clock().system(),
            live -> logs.containsKey(live) || positions.dormant().containsKey(live),
            context.report()::unreadable);
    statuses = new PathStatuses(discovery, logs.values());
    for (Position position : positions.dormant().values()) {
      if (position.goneSinceMillis() == 0) {
        names.reserve(position.server(), Path.of(position.via()));
      }
    }
  }

  Collection<FollowedLog> all() {
    return logs.values();
  }

  /**
   * When the search for new logs last began. A log that it missed was created later, so it has no
   * line from before this time.
   */
  long scannedAtMillis() {
    return scannedAtMillis;
  }

  void discover(long now) {
    boolean first = scannedAtMillis == 0;
    List<Found> found = discovery.scan();
    if (first) {
      discovery
          .unmatched()
          .forEach(pattern -> context.report().unmatched(pattern.toString(), pattern.base()));
      if (context.settings().follows()) {
        found.addAll(0, recalled());
      }
    }
    admit(found);
    scannedAtMillis = now;
    context.folders().forgetUnused();
  }

  /** The logs of the last run, oldest first. Some may have gone or moved while we were stopped. */
  private List<Found> recalled() {
    return positions.dormant().values().stream()
        .filter(position -> position.goneSinceMillis() == 0)
        .sorted(Comparator.comparingLong(Position::modifiedNanos).thenComparing(Position::path))
        .flatMap(
            position ->
                discovery.recall(Path.of(position.path()), Path.of(position.via())).stream())
        .toList();
  }

  private void admit(List<Found> found) {
    Map<Path, Found> fresh = new LinkedHashMap<>();
    for (Found log : found) {
      if (logs.containsKey(log.live())
          || fresh.containsKey(log.live())
          || refused.contains(log.live())
          || isGoneStill(log)) {
        continue;
      }
      if (logs.size() + fresh.size() < context.tail().maxFiles()) {
        fresh.put(log.live(), log);
      } else {
        refuse(log.live());
      }
    }
    if (!fresh.isEmpty()) {
      Map<Path, String> assigned =
          names.assign(
              fresh.values().stream()
                  .filter(log -> !positions.dormant().containsKey(log.live()))
                  .toList());
      fresh.forEach((live, log) -> open(log, assigned.get(live)));
    }
    for (Found log : found) {
      FollowedLog followed = logs.get(log.live());
      if (followed != null) {
        followed.want(log.only());
        statuses.leadsTo(log.pattern(), followed);
      }
    }
  }

  /**
   * {@code app.log} was deleted and we retired its log, but {@code app.log.1} is still there, so
   * discovery finds the log again. It stays retired while all its files are ones that we have read.
   */
  private boolean isGoneStill(Found log) {
    Position position = positions.dormant().get(log.live());
    try {
      return position != null
          && position.goneSinceMillis() != 0
          && context
              .folders()
              .recent(requireNonNull(log.live().getParent()))
              .family(log.live())
              .stream()
              .allMatch(
                  entry ->
                      position.generations().stream()
                          .anyMatch(
                              generation ->
                                  generation.missingSinceMillis() == 0
                                      && generation.stamp().equals(entry.stat())));
    } catch (IOException e) {
      return false;
    }
  }

  private void refuse(Path live) {
    if (overLimit.isEmpty()) {
      context
          .report()
          .leftOut(
              live
                  + " and any further files are not read, since the limit is "
                  + context.tail().maxFiles()
                  + " files: narrow the paths, or raise --max-files");
    }
    if (overLimit.size() < 100_000 && overLimit.add(live)) {
      context.report().countSkipped("too_many_files");
    }
  }

  private FollowedLog open(Found found, @Nullable String assigned) {
    Position saved = positions.dormant().remove(found.live());
    String configured = found.configuredName();
    String server =
        configured != null ? configured : saved != null ? saved.server() : requireNonNull(assigned);
    FollowedLog log = new FollowedLog(found, server, context, saved, scannedAtMillis);
    names.reserve(server, found.via());
    logs.put(found.live(), log);
    byServer.computeIfAbsent(server, name -> new ArrayList<>(1)).add(log);
    return log;
  }

  /**
   * Surveys the logs that need it. All surveys share one listing of each folder, and all plans are
   * checked against a second, so a folder of many logs is listed only twice.
   */
  void survey(Collection<FollowedLog> due, long now) {
    Map<FollowedLog, Plan> plans = new LinkedHashMap<>();
    for (FollowedLog log : due) {
      Plan plan = log.survey(now);
      if (plan != null) {
        plans.put(log, plan);
      }
    }
    context.folders().nextRound();
    movedFiles = null;
    plans.forEach((log, plan) -> log.accept(plan, file -> handOver(file, log.found)));
  }

  /** Gives a file that the finder takes for new to the log that it was moved from, if any. */
  private boolean handOver(Candidate file, Found finder) throws IOException {
    if (movedFiles == null) {
      MovedFiles known = new MovedFiles();
      positions
          .dormant()
          .forEach(
              (live, position) ->
                  position
                      .generations()
                      .forEach(generation -> known.add(live, generation.lastSeen())));
      logs.forEach(
          (live, log) ->
              log.generations.all().forEach(generation -> known.add(live, generation.lastSeen())));
      movedFiles = known;
    }
    Path live = movedFiles.ownerOf(file, finder.live()).orElse(null);
    if (live != null && !refused.contains(live)) {
      FollowedLog owner = logs.get(live);
      if (owner == null) {
        owner =
            open(new Found(live, finder.via(), finder.spec(), finder.pattern(), file.path), null);
      }
      owner.adopt(file.path);
    }
    return live != null;
  }

  /**
   * Whether an earlier log of the same server has to be read first. A restarted container writes
   * {@code 1.log} while we may still be reading its {@code 0.log}.
   */
  boolean mustWait(FollowedLog log) {
    if (log.hasCaughtUp()) {
      return false;
    }
    return requireNonNull(byServer.get(log.server)).stream()
        .takeWhile(other -> !other.equals(log))
        .anyMatch(other -> !other.hasCaughtUp());
  }

  void retireGone(long now) {
    for (FollowedLog log : logs.values().stream().filter(log -> log.isGone(now)).toList()) {
      List<FollowedLog> namesakes = requireNonNull(byServer.get(log.server));
      namesakes.remove(log);
      logs.remove(log.found.live());
      log.endGone(namesakes.stream().noneMatch(FollowedLog::isOnDisk));
      Position position = log.position();
      if (position != null) {
        positions.retire(position.goneSince(now));
      }
      if (namesakes.isEmpty()) {
        byServer.remove(log.server);
        names.release(log.server, log.found.via());
      }
    }
  }
}
