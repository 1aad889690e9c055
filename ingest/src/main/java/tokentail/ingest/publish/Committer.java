package tokentail.ingest.publish;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.Behind;
import tokentail.events.Heartbeat;
import tokentail.events.PathStatus;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Topics;
import tokentail.ingest.source.Advance;
import tokentail.ingest.source.LogSource;
import tokentail.ingest.source.PositionChange;
import tokentail.ingest.source.SharedPartition;
import tokentail.ingest.source.SourceReader;
import tokentail.ingest.source.StoredPositions;

/**
 * Commits a source's events and positions together, exactly once. A batch is one transaction,
 * unless Kafka refuses a record of it: then that record's log is blocked, and the others go on.
 * Methods block through any outage, until they have succeeded or their thread is interrupted.
 */
public final class Committer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);

  /** How often blocked logs are offered again. Each refusal leaves an aborted transaction. */
  static final Duration OFFER_AGAIN = Duration.ofSeconds(10);

  /** What earlier runs left, and the logs that a running agent keeps for itself. */
  public record Start(StoredPositions positions, Set<String> taken) {}

  /**
   * What a source has given since the last commit.
   *
   * @param heartbeat whether a heartbeat is to follow the events
   * @param last whether the agent stops after this
   */
  public record Commit(
      Batch batch, Advance advance, SourceReader.Status status, boolean heartbeat, boolean last) {
    List<EventRecord> events() {
      return batch.events(status.partitions());
    }
  }

  private final String host;
  private final Time time;
  private final Session session;
  private final BlockedLogs blocked;

  private final PathNews pathNews;
  private List<PathStatus> pathsToSend = List.of();
  private AgentProgress earlierRuns = AgentProgress.NONE;
  private long readThroughMillis;
  private long refusedAtNanos;

  /** Set once Kafka has refused a heartbeat, which the names of files can make large. */
  private boolean bareHeartbeats;

  /**
   * Does no I/O.
   *
   * @param follows whether this is the host's following agent, which never gives up on Kafka, or
   *     its {@code ingest --once}
   */
  public Committer(
      Clients clients,
      Topics topics,
      String host,
      boolean follows,
      MeterRegistry meters,
      Clock clock) {
    this(clients, topics, host, Role.of(follows), meters, Time.of(clock));
  }

  Committer(
      Clients clients, Topics topics, String host, Role role, MeterRegistry meters, Time time) {
    this.host = host;
    this.time = time;
    session = new Session(clients, topics, host, role, meters, time);
    pathNews = new PathNews(time);
    blocked = new BlockedLogs(topics, meters);
    readThroughMillis = time.clock().wallTime();
  }

  /** Takes this host's role from whoever had it, and returns where they left off. */
  public Start start(LogSource source) throws InterruptedException {
    Session.Start start = session.start(source);
    earlierRuns = start.progress();
    // Until the source has read its backlog, heartbeats repeat the last run's read-through. A first
    // run has none, and no earlier events that could look stalled, so it uses the time it began.
    if (earlierRuns.readThroughMillis() != 0) {
      // It lies in the future if the clock has been set back since.
      readThroughMillis = Math.min(earlierRuns.readThroughMillis(), time.clock().wallTime());
    }
    return new Start(start.positions(), start.taken());
  }

  /** Why some log, or every log, is not reaching Kafka. Any thread may ask. */
  public Optional<String> problem() {
    return session.problem().or(blocked::problem);
  }

  /** Afterwards everything in it is committed, or belongs to a blocked log or an ended lease. */
  public void commit(Commit commit) throws InterruptedException {
    pathsToSend = commit.heartbeat() ? pathNews.take(commit.status().paths()) : List.of();
    boolean wholeWasRefused = false;
    boolean settled = false;
    if (blocked.isEmpty()) {
      try {
        settled = offerWithEnding(commit.events(), commit.advance().changes(), commit);
        wholeWasRefused = !settled;
      } catch (LeaseEnded e) {
        LOG.debug("A lease has ended, so the batch is committed without its logs");
      }
    }
    if (!settled) {
      commitLogByLog(commit, wholeWasRefused);
    }
    if (commit.last()) {
      blocked.sayWhatIsLeft();
    }
  }

  private void commitLogByLog(Commit commit, boolean wholeWasRefused) throws InterruptedException {
    List<Share> shares = Share.split(commit);
    boolean dropped = false;
    while (true) {
      dropped |= blocked.dropVoid();
      dropped |= shares.removeIf(Share::isVoid);
      try {
        commitAroundBlockedLogs(shares, dropped ? unread(commit) : commit, wholeWasRefused);
        return;
      } catch (LeaseEnded e) {
        LOG.debug("A lease has ended, so the rest is committed without its logs");
      }
    }
  }

  /** The source's status counts lines as read that are not committed after all. */
  private static Commit unread(Commit commit) {
    SourceReader.Status status = commit.status();
    return new Commit(
        commit.batch(),
        commit.advance(),
        new SourceReader.Status(
            0,
            status.lagBytes(),
            status.lostBytes(),
            status.gaps(),
            Behind.NONE,
            List.of(),
            Map.of()),
        commit.heartbeat(),
        commit.last());
  }

  /** Takes each share off the list once it is committed or blocked. */
  private void commitAroundBlockedLogs(List<Share> shares, Commit commit, boolean wholeWasRefused)
      throws InterruptedException {
    if (commit.last() || time.hasPassed(OFFER_AGAIN, refusedAtNanos)) {
      offerBlockedAgain(commit);
    }
    shares.removeIf(blocked::keep);
    if (wholeWasRefused
        || !offerWithEnding(
            shares.stream().flatMap(share -> share.events().stream()).toList(),
            shares.stream().flatMap(share -> share.positions().stream()).toList(),
            commit)) {
      // Kafka does not say which record it refused, so each log is tried alone.
      for (Iterator<Share> left = shares.iterator(); left.hasNext(); left.remove()) {
        offerAlone(left.next(), commit);
      }
      commitEndingAlone(commit);
    }
  }

  private void commitEndingAlone(Commit commit) throws InterruptedException {
    if (!offerWithEnding(List.of(), List.of(), commit)) {
      bareHeartbeats = true;
      // If even this is refused, the fault is the topic's and no log's, and everything waits.
      Session.Transaction ending = withEnding(List.of(), List.of(), commit);
      session.commit(ending);
      readThroughMillis = ending.readThroughMillis();
    }
  }

  /** Stops at the first refusal, so that many blocked logs do not slow the others. */
  private void offerBlockedAgain(Commit commit) throws InterruptedException {
    for (Share share : blocked.waiting()) {
      if (!offerAlone(share, commit)) {
        return;
      }
      blocked.accepted(share);
    }
  }

  private boolean offerAlone(Share share, Commit commit) throws InterruptedException {
    try {
      session.offer(
          new Session.Transaction(
              share.events(),
              null,
              List.of(),
              share.positions(),
              readThroughMillis,
              lostBytes(commit),
              gaps(commit),
              false));
      return true;
    } catch (Refusal refusal) {
      blocked.refused(share, refusal);
      refusedAtNanos = time.nanos();
      return false;
    }
  }

  private boolean offerWithEnding(
      List<EventRecord> events, Collection<PositionChange<?>> positions, Commit commit)
      throws InterruptedException {
    Session.Transaction transaction = withEnding(events, positions, commit);
    try {
      session.offer(transaction);
    } catch (Refusal refusal) {
      return false;
    }
    readThroughMillis = transaction.readThroughMillis();
    return true;
  }

  /** The transaction that ends a commit: it moves the read-through, and holds the heartbeat. */
  private Session.Transaction withEnding(
      List<EventRecord> events, Collection<PositionChange<?>> positions, Commit commit) {
    // If the read-through passed a blocked server's lines, the exporter would call it stalled.
    long reached = commit.status().readThroughMillis();
    List<String> held = blocked.liveServers();
    long readThrough = reached == 0 || !held.isEmpty() ? readThroughMillis : reached;
    long lostBytes = lostBytes(commit);
    long gaps = gaps(commit);
    Heartbeat heartbeat = null;
    if (commit.heartbeat()) {
      long now = time.clock().wallTime();
      long lagBytes = commit.status().lagBytes() + blocked.unpublishedBytes();
      Behind unread = commit.status().behind();
      Behind behind =
          bareHeartbeats
              ? Behind.NONE
              : (unread.equals(Behind.NONE) ? new Behind(reached, Map.of()) : unread)
                  .holding(held, readThrough);
      heartbeat =
          new Heartbeat(
              host,
              now,
              readThrough,
              lagBytes,
              lostBytes,
              gaps,
              commit.last(),
              behind,
              bareHeartbeats ? List.of() : pathsToSend,
              bareHeartbeats ? Map.of() : readThrough(commit.status().partitions(), held.isEmpty()),
              false);
    }
    return new Session.Transaction(
        events,
        heartbeat,
        commit.status().partitions().values().stream().map(SharedPartition::route).toList(),
        positions,
        readThrough,
        lostBytes,
        gaps,
        commit.last());
  }

  /** Unless all that was read is committed, no partition is known to be read up to any time. */
  private static Map<String, Long> readThrough(
      Map<String, SharedPartition> partitions, boolean committed) {
    Map<String, Long> times = new TreeMap<>();
    partitions.forEach(
        (file, partition) -> times.put(file, committed ? partition.throughMillis() : 0));
    return times;
  }

  private long lostBytes(Commit commit) {
    return earlierRuns.lostBytes() + commit.status().lostBytes();
  }

  /** An abandoned log counts as a gap, since its lines may be deleted before the next start. */
  private long gaps(Commit commit) {
    return earlierRuns.gaps() + commit.status().gaps() + blocked.abandoned();
  }

  @Override
  public void close() {
    session.close();
  }
}
