package tokentail.ingest.scrape;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import tokentail.events.Behind;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.events.Source;
import tokentail.ingest.pods.PodWatch;
import tokentail.ingest.probe.Asker;
import tokentail.ingest.source.Advance;
import tokentail.ingest.source.Farewell;
import tokentail.ingest.source.PositionChange;
import tokentail.ingest.source.ReadThroughTimes;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.source.SourceReader;

/** Asks each server in turn, and waits for none. */
final class ScrapeReader implements SourceReader {
  private static final int MOST_CALLS = 256;
  private static final long TARGETS_MILLIS = 1_000;

  /** Servers are first asked so far apart, which spreads a large fleet over the interval. */
  private static final long SPACING_MILLIS = 5;

  /** A server whose reply is later than this holds its own time back. */
  private static final long OVERDUE_MILLIS =
      ScrapeSchedule.EVERY_MILLIS + PageReply.PATIENCE.toMillis();

  private final ScrapeTargets targets;
  private final List<PodWatch> pods;
  private final SourceContext context;
  private final Consumer<Observation> sink;
  private final Asker asker = new Asker(MOST_CALLS);
  private final Map<String, ScrapeSchedule> servers = new LinkedHashMap<>();

  /** The positions of servers that are not asked at present. */
  private final Map<String, ScrapePosition> dormant;

  private final Map<String, PositionChange<?>> changes = new HashMap<>();
  private long listedMillis;

  ScrapeReader(
      ScrapeTargets targets,
      List<PodWatch> pods,
      Map<String, ScrapePosition> stored,
      Consumer<Observation> sink) {
    this.targets = targets;
    this.pods = pods;
    this.context = targets.context();
    this.dormant = new HashMap<>(stored);
    this.sink = sink;
    pods.forEach(PodWatch::start);
  }

  @Override
  public void watch() {}

  @Override
  public boolean read(BooleanSupplier hasRoom) {
    long now = context.clock().wallTime();
    if (now - listedMillis >= TARGETS_MILLIS && hasRoom.getAsBoolean()) {
      listedMillis = now;
      follow(targets.now(), now);
    }
    for (ScrapeSchedule schedule :
        servers.values().stream()
            .sorted(Comparator.comparingLong(ScrapeSchedule::dueMillis))
            .toList()) {
      if (!hasRoom.getAsBoolean()) {
        break;
      }
      PathStatus.Problem before = schedule.server.problem();
      schedule.step(asker, MOST_CALLS, now);
      PathStatus.Problem problem = schedule.server.problem();
      if (problem != null && problem != before && schedule.server.target().pod() == null) {
        context
            .report()
            .leftOut(
                schedule.server.target().address().withoutQuery()
                    + ": "
                    + problem.explanation()
                    + ". "
                    + problem.cure());
      }
    }
    return false;
  }

  private void follow(Map<String, ScrapeTarget> wanted, long now) {
    for (String key :
        servers.keySet().stream().filter(known -> !wanted.containsKey(known)).toList()) {
      ScrapedServer gone = requireNonNull(servers.remove(key)).server;
      retire(key, gone.position(), gone.target().pod() != null, now);
    }
    long delay = 0;
    for (ScrapeTarget target : wanted.values()) {
      ScrapeSchedule known = servers.get(target.key());
      if (known != null) {
        known.server.moveTo(target);
      } else {
        servers.put(
            target.key(),
            new ScrapeSchedule(
                new ScrapedServer(target, dormant.remove(target.key()), sink, now),
                now + delay % ScrapeSchedule.EVERY_MILLIS));
        delay += SPACING_MILLIS;
      }
    }
    // A log may take a while to be found and read, so its server's position is kept as long as a
    // deleted file's.
    for (Map.Entry<String, ScrapePosition> left : Map.copyOf(dormant).entrySet()) {
      if (hasListed()
          && (!left.getValue().withLog()
              || now - left.getValue().readMillis()
                  > context.settings().keepPositions().toMillis())) {
        retire(left.getKey(), requireNonNull(dormant.remove(left.getKey())), false, now);
      }
    }
  }

  /**
   * A pod that is deleted, or an address that is taken out of the config file, was stopped on
   * purpose.
   */
  private void retire(String key, ScrapePosition last, boolean isPod, long now) {
    if (isPod || !last.withLog()) {
      Farewell.say(
          new Source(context.host(), last.server(), last.file(), last.labels()), now, sink);
    }
    changes.put(key, new PositionChange<>(ScrapePosition.FORMAT, last.file(), null, key, null));
  }

  private boolean hasListed() {
    return listedMillis != 0 && pods.stream().allMatch(PodWatch::hasListed);
  }

  @Override
  public boolean hasCaughtUp() {
    return hasListed()
        && servers.values().stream().allMatch(schedule -> schedule.settledMillis() != 0);
  }

  /** Until the pods are known, their logs are not read either, so no server's time may pass. */
  @Override
  public Status status() {
    ReadThroughTimes times = new ReadThroughTimes(hasListed() ? listedMillis : 0, 0);
    List<PathStatus> paths = new ArrayList<>(pods.stream().map(PodWatch::status).toList());
    for (ScrapeSchedule schedule : servers.values()) {
      ScrapeTarget target = schedule.server.target();
      times.add(
          schedule.settledMillis() == 0 ? 0 : schedule.settledMillis() + OVERDUE_MILLIS,
          () -> List.of(Behind.selector(Behind.SERVER, target.source().server())));
      if (target.pod() == null || schedule.server.problem() != null) {
        paths.add(
            new PathStatus(target.address().withoutQuery(), 1, 0, 0, schedule.server.problem()));
      }
    }
    return new Status(
        times.earliestMillis(), 0, 0, 0, times.behind(), PathStatus.bounded(paths), Map.of());
  }

  @Override
  public Advance takeAdvance() {
    servers.forEach(
        (key, schedule) ->
            Optional.ofNullable(schedule.server.takePosition())
                .ifPresent(
                    position ->
                        changes.put(
                            key,
                            new PositionChange<>(
                                ScrapePosition.FORMAT, position.file(), position, key, null))));
    Advance advance = new Advance(List.copyOf(changes.values()), Source::file);
    changes.clear();
    return advance;
  }

  @Override
  public void close() {
    pods.forEach(PodWatch::stop);
    asker.close();
  }
}
