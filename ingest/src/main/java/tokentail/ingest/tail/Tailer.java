package tokentail.ingest.tail;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Clock;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.events.Source;
import tokentail.ingest.parse.LogParser;
import tokentail.ingest.probe.Prober;
import tokentail.ingest.source.ReadThroughTimes;
import tokentail.ingest.source.Reporter;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.tail.find.AgeLimit;
import tokentail.ingest.tail.find.Discovery;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.Folders;
import tokentail.ingest.tail.find.Found;
import tokentail.ingest.tail.identify.OpenFiles;
import tokentail.ingest.tail.identify.TrackedGeneration;
import tokentail.ingest.tail.read.RecordBudget;

/**
 * Turns files into events and positions. It reads on no thread of its own and knows nothing of
 * Kafka: its owner calls {@link #watch} and {@link #read}, and stores {@link #takePositions} with
 * the events so far.
 */
public final class Tailer implements AutoCloseable {
  private static final int TURN_BYTES = 256 << 10;
  private static final long DISCOVERY_MILLIS = 750;
  private static final long PATHS_MILLIS = 2_000;
  private static final long SWEEP_MILLIS = 60_000;

  /** A log that is read less far than the others by this much is named as behind. */
  private static final long BEHIND_MILLIS = 2_000;

  private final TailContext context;
  private final Positions positions;
  private final LogSet logs;
  private final Deque<FollowedLog> turns = new ArrayDeque<>();
  private final Set<FollowedLog> ended = new HashSet<>();
  private final AtomicLong files = new AtomicLong();
  private final AtomicLong heldBytes = new AtomicLong();
  private final AtomicLong lagBytes = new AtomicLong();
  private long sweptAtMillis;
  private List<PathStatus> paths = List.of();
  private long pathsAtMillis;

  /** Logs whose live path is among the {@code refused} are left alone. */
  public Tailer(
      TailSettings settings,
      Collection<Position> stored,
      Set<Path> refused,
      Consumer<Observation> sink,
      SourceContext source) {
    this(settings, stored, refused, sink, source, TailLimits.ofThisProcess());
  }

  Tailer(
      TailSettings settings,
      Collection<Position> stored,
      Set<Path> refused,
      Consumer<Observation> sink,
      SourceContext source,
      TailLimits limits) {
    Reporter reporter = source.report();
    Clock clock = source.clock().system();
    context =
        new TailContext(
            source,
            settings,
            new Folders(clock),
            new OpenFiles(limits.openFiles(), clock),
            new RecordBudget(limits.recordBytes(), clock),
            sink,
            new Prober(sink, reporter::warn),
            ByteBuffer.allocate(TURN_BYTES));
    positions = new Positions(stored);
    logs = new LogSet(context, positions, refused);
    reporter.gauge("tokentail.ingest.files", "Logs being followed", files);
    reporter.gauge(
        "tokentail.ingest.held.bytes",
        "Size of the deleted files that are held open to be read",
        heldBytes);
    reporter.gauge("tokentail.ingest.lag.bytes", "Bytes on disk that are yet to be read", lagBytes);
  }

  /** The live paths of the logs that these sources lead to now. */
  public static Set<Path> logsOf(List<FileSpec> sources) {
    Discovery discovery =
        new Discovery(
            sources,
            List.of(),
            /* withRotations= */ true,
            new AgeLimit(null),
            new Folders(Clock.SYSTEM),
            Clock.SYSTEM,
            live -> true,
            (path, error) -> {});
    return discovery.scan().stream().map(Found::live).collect(Collectors.toSet());
  }

  /**
   * Looks for new, grown, rotated and deleted files. It goes on while nothing can be read, as in an
   * outage, so that files which rotate away meanwhile are held open.
   */
  public void watch() {
    long now = context.now();
    context.folders().nextRound();
    if (!context.settings().follows()) {
      watchOnce(now);
      return;
    }
    boolean discovers = Math.abs(now - logs.scannedAtMillis()) >= DISCOVERY_MILLIS;
    if (discovers) {
      logs.discover(now);
    }
    logs.all().forEach(log -> log.watch(now));
    logs.survey(logs.all(), now);
    context.prober().poll(now);
    if (discovers) {
      logs.retireGone(now);
      measure();
    }
    if (Math.abs(now - sweptAtMillis)
        >= Math.min(SWEEP_MILLIS, context.settings().keepPositions().toMillis())) {
      sweptAtMillis = now;
      positions.sweep(now, context.settings().keepPositions());
    }
  }

  /**
   * Without following, logs are searched for only at the start. If one rotates while it waits for
   * its turn, reading it finds the text replaced and asks for the survey that is made here.
   */
  private void watchOnce(long now) {
    if (logs.scannedAtMillis() == 0) {
      logs.discover(now);
      logs.all().forEach(log -> log.watch(now));
    }
    logs.survey(logs.all().stream().filter(log -> !log.hasCaughtUp()).toList(), now);
  }

  /**
   * Reads until {@code hasRoom} says no, and returns whether any log has more. When following, each
   * log gets a turn of one buffer, and those with more get up to 15 further turns. Otherwise each
   * log is read to its end before the next, so that history keeps its order.
   */
  public boolean read(BooleanSupplier hasRoom) {
    if (!context.settings().follows()) {
      return readOnce(hasRoom);
    }
    if (turns.isEmpty()) {
      logs.all().stream().filter(FollowedLog::wantsTurn).forEach(turns::add);
    }
    List<FollowedLog> unfinished = new ArrayList<>();
    for (int round = 0; round < 16 && !turns.isEmpty(); round++) {
      while (!turns.isEmpty() && hasRoom.getAsBoolean()) {
        FollowedLog log = turns.remove();
        if (!logs.mustWait(log) && log.read()) {
          unfinished.add(log);
        }
      }
      if (!turns.isEmpty()) {
        // The batch is full. Logs that have had no turn yet stay queued, and go first next time.
        // After the first round the queue has only logs with a backlog. It is dropped, so that
        // a quiet log's new line does not wait behind them.
        if (round > 0) {
          turns.clear();
        }
        return true;
      }
      turns.addAll(unfinished);
      unfinished.clear();
    }
    boolean more = !turns.isEmpty();
    turns.clear();
    return more;
  }

  private boolean readOnce(BooleanSupplier hasRoom) {
    for (FollowedLog log : logs.all()) {
      while (!log.hasCaughtUp()) {
        if (!hasRoom.getAsBoolean() || (!log.read() && !log.hasCaughtUp())) {
          return true;
        }
      }
      if (ended.add(log)) {
        log.endOfInput();
      }
    }
    return false;
  }

  /** Whether every log that has been found was read to its end at least once. */
  public boolean hasCaughtUp() {
    return logs.scannedAtMillis() != 0 && logs.all().stream().allMatch(FollowedLog::hasCaughtUp);
  }

  /** How far each log has been given to the sink. The times are 0 at first. */
  public ReadThroughTimes readThrough() {
    long now = context.now();
    ReadThroughTimes times = new ReadThroughTimes(logs.scannedAtMillis(), BEHIND_MILLIS);
    logs.all().forEach(log -> times.add(log.readThroughMillis(now), log::selectors));
    return times;
  }

  /**
   * What has come of each log, of each folder that cannot be listed, and of each given path that
   * leads to no log.
   */
  public List<PathStatus> fileStatuses() {
    return logs.statuses.ofFiles();
  }

  /** What has come of each given path, and of the files below that have a problem. */
  List<PathStatus> pathStatuses() {
    long now = context.now();
    if (logs.scannedAtMillis() != 0 && Math.abs(now - pathsAtMillis) >= PATHS_MILLIS) {
      pathsAtMillis = now;
      paths = logs.statuses.ofGivenPaths();
    }
    return paths;
  }

  /** The tar and zip files that were passed over, with the way to each. */
  public Map<Path, Found> archives() {
    Map<Path, Found> archives = new LinkedHashMap<>();
    logs.all()
        .forEach(log -> log.generations.archives().forEach(file -> archives.put(file, log.found)));
    return archives;
  }

  /** The names of the servers whose logs have text. */
  public Set<String> servers() {
    return logs.all().stream()
        .filter(log -> !log.generations.all().isEmpty())
        .map(log -> log.server)
        .collect(Collectors.toSet());
  }

  /** The servers whose logs none of these sources covers. */
  List<Source> serversOutside(List<FileSpec> sources) {
    String host = context.settings().host();
    return logs.all().stream()
        .filter(log -> sources.stream().noneMatch(source -> source.covers(log.found.via())))
        .filter(
            log ->
                Optional.ofNullable(log.position())
                    .map(Position::parser)
                    .filter(LogParser::knowsAnEngine)
                    .isPresent())
        .map(
            log ->
                new Source(
                    host,
                    log.server,
                    log.file(),
                    log.found.parserSettings(host, log.server).labels()))
        .toList();
  }

  List<OpenLog> openLogs() {
    return logs.all().stream()
        .map(
            log ->
                new OpenLog(
                    log.found, log.server, log.hasCaughtUp(), log.modifiedMillis(), log.events()))
        .toList();
  }

  public long lagBytes() {
    return logs.all().stream()
        .flatMap(log -> log.generations.all().stream())
        .mapToLong(TrackedGeneration::unreadBytes)
        .sum();
  }

  /** The positions that go with the events given out so far, by path. An empty one is a removal. */
  public Map<String, Optional<Position>> takePositions() {
    for (FollowedLog log : logs.all()) {
      if (log.takeChanged()) {
        positions.store(requireNonNull(log.position()));
      }
    }
    return positions.takeChanges();
  }

  /** Updates the gauges, and lets go of the oldest deleted files if too much is held. */
  private void measure() {
    Map<TrackedGeneration, FollowedLog> held = new HashMap<>();
    for (FollowedLog log : logs.all()) {
      for (TrackedGeneration generation : log.generations.all()) {
        if (generation.isHeld()) {
          held.put(generation, log);
        }
      }
    }
    long size = held.keySet().stream().mapToLong(generation -> generation.stat().size()).sum();
    for (TrackedGeneration oldest :
        held.keySet().stream()
            .sorted(Comparator.comparingLong(generation -> generation.stat().modifiedNanos()))
            .toList()) {
      if (size > context.tail().maxHeldBytes()) {
        size -= oldest.stat().size();
        requireNonNull(held.get(oldest)).release(oldest);
      }
    }
    files.set(logs.all().size());
    heldBytes.set(size);
    lagBytes.set(lagBytes());
  }

  @Override
  public void close() {
    logs.all().forEach(FollowedLog::close);
    context.prober().close();
  }
}
