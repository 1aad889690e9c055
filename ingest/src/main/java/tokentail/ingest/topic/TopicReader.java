package tokentail.ingest.topic;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Behind;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.events.Source;
import tokentail.ingest.source.Advance;
import tokentail.ingest.source.Lease;
import tokentail.ingest.source.PositionChange;
import tokentail.ingest.source.SharedPartition;
import tokentail.ingest.source.SourceReader;
import tokentail.ingest.source.SourceReader.Status;

/** Parses what the feeder has fetched, one term after another. */
final class TopicReader implements SourceReader {
  /** How long a read waits for records that are known to be on their way. */
  private static final long WAIT_MILLIS = 10;

  private static final long REVIEW_MILLIS = 1_000;
  private static final long SWEEP_MILLIS = 10_000;

  /** For how long heartbeats name the partitions of other agents, and how many each names. */
  private static final long MOVED_MILLIS = 120_000;

  private static final int MOST_MOVED = 128;

  /** What lives as long as one lease. */
  private record Tenure(
      Lease lease,
      Map<Integer, Partition> partitions,
      ServerLogs logs,
      Router router,
      Keying keying,
      List<String> moved,
      long sinceMillis) {}

  private final TopicContext context;
  private final Feeder feeder;
  private final TopicEvents out;
  private @Nullable Tenure tenure;
  private Feed.@Nullable Term next;
  private @Nullable Status status;
  private long eventsTaken;
  private long reviewedAtMillis;
  private long sweptAtMillis;

  TopicReader(TopicContext context, Feeder feeder, Consumer<Observation> sink) {
    this.context = context;
    this.feeder = feeder;
    out = new TopicEvents(context, sink);
  }

  @Override
  public void watch() {}

  @Override
  public boolean read(BooleanSupplier hasRoom) {
    while (hasRoom.getAsBoolean()) {
      if (next != null) {
        // One batch must not mix two terms' events, since those of the first are to be dropped.
        if (out.given() != eventsTaken) {
          return false;
        }
        begin(next);
      }
      review();
      boolean expected =
          feeder.problem() == null && (context.follows() ? feeder.lagBytes() > 0 : !hasCaughtUp());
      Feed feed = feeder.next(expected ? WAIT_MILLIS : 0);
      if (feed == null) {
        return expected && current() != null;
      }
      take(feed);
    }
    return true;
  }

  private @Nullable Tenure current() {
    return tenure == null || tenure.lease().hasEnded() ? null : tenure;
  }

  private void begin(Feed.Term term) {
    next = null;
    tenure = null;
    status = null;
    Map<Integer, Partition> partitions = new TreeMap<>();
    String host = context.settings().host();
    term.cursors()
        .forEach(
            (number, cursor) -> {
              Partition partition =
                  new Partition(number, context.spec().file(number), cursor, host);
              partitions.put(number, partition);
              if (cursor.reader() != null && !cursor.reader().equals(host)) {
                out.handover(partition, cursor.reader());
              }
            });
    Keying keying = new Keying(term);
    ServerLogs logs = new ServerLogs(context, out, term, partitions);
    List<String> moved =
        IntStream.range(0, term.count())
            .filter(n -> !partitions.containsKey(n))
            .mapToObj(context.spec()::file)
            .toList();
    tenure =
        new Tenure(
            term.lease(),
            partitions,
            logs,
            new Router(context, logs, out, keying),
            keying,
            moved,
            context.clock().wallTime());
    IntStream.range(0, term.gaps()).forEach(unused -> context.report().countGap());
  }

  private void take(Feed feed) {
    Tenure held = current();
    if (feed instanceof Feed.Term term) {
      next = term;
    } else if (held != null && feed instanceof Feed.Records fetched) {
      Partition partition = requireNonNull(held.partitions().get(fetched.partition()));
      long now = context.clock().wallTime();
      held.router().read(partition, fetched.records(), now);
      if (held.keying().isSpread()) {
        // What has not been committed yet is dropped with the lease.
        held.lease().end();
        feeder.refuseUnkeyed();
      }
    } else if (held != null && feed instanceof Feed.Recalled recalled) {
      held.logs().recall(recalled.record());
    } else if (held != null && feed instanceof Feed.Reached reached) {
      Partition partition = requireNonNull(held.partitions().get(reached.partition()));
      partition.moveTo(reached.offset());
      partition.throughMillis = reached.atMillis();
      if (!context.follows() && hasCaughtUp()) {
        held.logs().settle(true);
      }
    } else if (held != null && feed instanceof Feed.Expired expired) {
      requireNonNull(held.partitions().get(expired.partition())).moveTo(expired.offset());
      context.report().countGap();
      status = null; // The commit that moves past the gap must count it.
    }
  }

  /** Whatever takes a look at every server is done once a second, and not for each commit. */
  private void review() {
    Tenure held = current();
    long now = context.clock().wallTime();
    if (now - reviewedAtMillis < REVIEW_MILLIS) {
      return;
    }
    reviewedAtMillis = now;
    status = null;
    if (held != null) {
      held.logs().settle(false);
      if (now - sweptAtMillis >= SWEEP_MILLIS) {
        sweptAtMillis = now;
        held.logs().sweep();
      }
    }
  }

  /** A topic that cannot be read counts as caught up, as a missing file does. */
  @Override
  public boolean hasCaughtUp() {
    Tenure held = current();
    return feeder.problem() != null
        || (held != null
            && held.partitions().values().stream().allMatch(each -> each.throughMillis != 0));
  }

  @Override
  public Status status() {
    Tenure held = current();
    long gaps = context.report().gaps();
    if (held == null) {
      return new Status(0, feeder.lagBytes(), 0, gaps, Behind.NONE, List.of(path(0)), Map.of());
    }
    if (status == null) {
      long now = context.clock().wallTime();
      NodeReadThrough times = new NodeReadThrough(now);
      held.partitions()
          .values()
          .forEach(
              each ->
                  times.partition(each.file, new SharedPartition(each.route, each.throughMillis)));
      held.logs().hold(times, now);
      status =
          times.status(feeder.lagBytes(), gaps, moved(held, now), path(held.partitions().size()));
    }
    return status;
  }

  /** If there are too many for one heartbeat, they take turns. */
  private static List<String> moved(Tenure held, long nowMillis) {
    long since = nowMillis - held.sinceMillis();
    List<String> moved = held.moved();
    long turns = moved.size() / MOST_MOVED + 1L;
    return since > MOVED_MILLIS * turns
        ? List.of()
        : moved.stream().skip(since / 15_000 % turns * MOST_MOVED).limit(MOST_MOVED).toList();
  }

  private PathStatus path(int partitions) {
    PathStatus read = out.summary.status(context.spec().path());
    PathStatus.Problem problem = feeder.problem();
    // A topic that has had nothing new since a restart is not empty.
    if (problem == null && read.problem() != PathStatus.Problem.EMPTY) {
      problem = read.problem();
    }
    return new PathStatus(
        read.path(), partitions, read.linesRead(), read.linesRecognised(), problem);
  }

  @Override
  public List<String> selectors() {
    return List.of(Behind.selector(Behind.FOLDER, context.spec().path()));
  }

  @Override
  public Advance takeAdvance() {
    eventsTaken = out.given();
    Tenure held = tenure;
    List<PositionChange<?>> changes = new ArrayList<>();
    if (held != null) {
      changes.addAll(held.logs().takeChanges());
      held.partitions().values().forEach(partition -> partition.addChange(changes, held.lease()));
    }
    return new Advance(changes, Source::file);
  }

  long events() {
    return out.summary.events();
  }

  boolean isIncomplete() {
    return !context.follows() && (feeder.problem() != null || current() == null);
  }

  @Override
  public void close() {
    feeder.close();
  }
}
