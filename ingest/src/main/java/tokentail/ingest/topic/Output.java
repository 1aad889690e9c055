package tokentail.ingest.topic;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Handover;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Source;
import tokentail.ingest.parse.ParserSink;
import tokentail.ingest.parse.Skip;
import tokentail.ingest.tail.report.LogSummary;

/** Takes what a topic's parsers find: places events at their records, marks history, and counts. */
final class Output implements ParserSink {
  private static final int MOST_WARNINGS = 100;

  /** A server whose lines were this old when the topic was first read is taken to be gone. */
  private static final long LONG_GONE_MILLIS = Duration.ofHours(1).toMillis();

  final LogSummary summary = new LogSummary();
  private final TopicContext context;
  private final Consumer<Observation> sink;
  private final Set<Object> said = new HashSet<>();
  private @Nullable ServerLog log;
  private long offset;
  private boolean history;
  private long sentAtMillis;
  private long handovers;

  Output(TopicContext context, Consumer<Observation> sink) {
    this.context = context;
    this.sink = sink;
  }

  /** What follows comes from this log's last record. */
  void reading(ServerLog from) {
    log = from;
    offset = from.lastOffset;
    history = offset < from.partition.historyEnd;
    sentAtMillis = from.sentAtMillis;
  }

  /** Tells the exporter that a partition's servers are now this host's. */
  void handover(Partition partition, String previousHost) {
    long now = context.clock().wallTime();
    Source source =
        new Source(context.settings().host(), context.spec().name(), partition.file, Map.of());
    handovers++;
    sink.accept(
        new Observation(
            source,
            0,
            Origin.LOG,
            false,
            now,
            now,
            false,
            null,
            null,
            null,
            new Handover(previousHost)));
  }

  /** How many events it has given, of every type. */
  long given() {
    return summary.events() + handovers;
  }

  @Override
  public void event(Observation event) {
    boolean live = event.origin() == Origin.LOG;
    long now = event.observedAtMillis();
    Duration older = context.settings().backfillOlder();
    boolean backfill =
        live
            && (!context.follows()
                || (history && older != null && event.timeMillis() < now - older.toMillis()));
    if (live && !backfill && !(history && now - sentAtMillis > LONG_GONE_MILLIS)) {
      requireNonNull(log).saw(event);
    }
    summary.add(event);
    sink.accept(
        new Observation(
            event.source(),
            offset,
            event.origin(),
            backfill,
            now,
            event.timeMillis(),
            event.timeEstimated(),
            event.engine(),
            event.model(),
            event.worker(),
            event.body(),
            live && history && !backfill));
  }

  @Override
  public void lines(long read, long recognised) {
    summary.addLines(read, recognised);
    context.report().lines(read, recognised);
  }

  @Override
  public void engineKnown() {
    summary.knowFormat();
  }

  @Override
  public void skipped(Skip reason, long unused) {
    skipped(reason, requireNonNull(log).partition, offset);
  }

  void skipped(Skip reason, Partition partition, long at) {
    summary.addSkipped();
    context.report().countSkipped(reason.label());
    if (said.add(reason)) {
      context
          .report()
          .warn(partition.file + ": skipped at offset " + at + ": " + reason.explanation());
    }
  }

  @Override
  public void advice(String message) {
    if (said.size() < MOST_WARNINGS && said.add(message)) {
      context.report().warn(context.spec().path() + ": " + message);
    }
  }
}
