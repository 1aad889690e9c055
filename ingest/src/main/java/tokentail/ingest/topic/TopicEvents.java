package tokentail.ingest.topic;

import java.util.Map;
import java.util.function.Consumer;
import tokentail.events.Handover;
import tokentail.events.Observation;
import tokentail.events.Source;
import tokentail.ingest.parse.Skip;
import tokentail.ingest.source.LogSummary;

/** Where the events of all a topic's servers go, and what they add up to. */
final class TopicEvents {
  final LogSummary summary = new LogSummary();
  private final TopicContext context;
  private final Consumer<Observation> sink;
  private long given;

  TopicEvents(TopicContext context, Consumer<Observation> sink) {
    this.context = context;
    this.sink = sink;
  }

  void give(Observation event) {
    given++;
    sink.accept(event);
  }

  /** Tells the exporter that a partition's servers are now this host's. */
  void handover(Partition partition, String previousHost) {
    long now = context.clock().wallTime();
    Source source =
        new Source(context.settings().host(), context.spec().name(), partition.file, Map.of());
    give(Observation.found(source, 0, now, null, null, null, new Handover(previousHost)));
  }

  /** How many events it has given, of every type. */
  long given() {
    return given;
  }

  /** Counts a record that no parser was given. */
  void skipped(Skip reason, Partition partition, long offset) {
    context.report().skipped(reason, summary, () -> partition.skippedAt(offset));
  }
}
