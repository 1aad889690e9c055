package tokentail.ingest.publish;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Cluster;
import tokentail.events.kafka.Topics;
import tokentail.ingest.tail.FileSource;
import tokentail.ingest.tail.FileSourcePositions;
import tokentail.ingest.tail.Position;
import tokentail.ingest.tail.TailSettings;

/**
 * Commits events and the positions of files together, exactly once. Every method blocks until it
 * has succeeded, through any outage or refusal, or until its thread is interrupted.
 *
 * @deprecated Use {@link Committer}, which takes any source, and goes on with the other logs when
 *     Kafka refuses a record.
 */
@Deprecated
public final class Publisher implements AutoCloseable {
  /** What earlier runs left, and the logs that a running daemon keeps for itself. */
  public record Start(List<Position> positions, Totals totals, Set<Path> refused) {}

  /** What heartbeats report that has to outlive a restart. */
  public record Totals(long readThroughMillis, long lostBytes, long gaps) {}

  private final Session session;
  private final FileSource files;
  private final FileSourcePositions filePositions = new FileSourcePositions();

  public Publisher(Cluster cluster, Topics topics, TailSettings settings, MeterRegistry meters) {
    this(cluster, topics, settings, meters, Time.of(Clock.SYSTEM));
  }

  Publisher(
      Clients clients, Topics topics, TailSettings settings, MeterRegistry meters, Time time) {
    Role role = Role.of(settings.mode() == TailSettings.Mode.FOLLOW);
    session = new Session(clients, topics, settings.host(), role, meters, time);
    files = new FileSource(settings, new SimpleMeterRegistry(), time.clock());
  }

  /** Takes this host's role from whoever had it, and returns where they left off. */
  public Start start() throws InterruptedException {
    Session.Start start = session.start(files);
    Progress before = start.progress();
    return new Start(
        filePositions.load(start.positions()),
        new Totals(before.readThroughMillis(), before.lostBytes(), before.gaps()),
        start.taken().stream().map(Path::of).collect(Collectors.toSet()));
  }

  /**
   * Commits a batch with the positions that it leads to. {@code last} says that we are stopping.
   */
  public void commit(
      Batch batch, Map<String, Optional<Position>> positions, Totals totals, boolean last)
      throws InterruptedException {
    session.commit(
        new Session.Transaction(
            batch.events(Map.of()),
            null,
            List.of(),
            filePositions.advance(positions).changes(),
            totals.readThroughMillis(),
            totals.lostBytes(),
            totals.gaps(),
            last));
  }

  @Override
  public void close() {
    session.close();
  }
}
