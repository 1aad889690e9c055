package tokentail.ingest.topic;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Topics;
import tokentail.ingest.source.LogSource;
import tokentail.ingest.source.SourceReader;
import tokentail.ingest.source.SteadyClock;
import tokentail.ingest.source.StoredPositions;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.report.LogSummary;
import tokentail.ingest.tail.report.Reporter;

/** One topic as a source. Its positions belong to no host, so agents can share its partitions. */
public final class TopicSource implements LogSource {
  private final TopicContext context;
  private @Nullable TopicReader reader;

  /**
   * Of the settings, it takes the host, the mode, and how history and old positions are treated.
   */
  public TopicSource(
      TopicSpec spec,
      TailSettings settings,
      Clients events,
      Topics topics,
      MeterRegistry meters,
      Clock clock) {
    if (spec.cluster() == null) {
      spec.refuseIfAmong(topics);
    }
    Reporter report = new Reporter(meters, settings.mode() == TailSettings.Mode.FOLLOW);
    context = new TopicContext(spec, settings, events, topics, report, new SteadyClock(clock));
  }

  /** It is empty, since the consumer group keeps agents off each other's partitions. */
  @Override
  public List<JsonNode> claim() {
    return List.of();
  }

  @Override
  public Set<String> sharedWith(List<JsonNode> otherClaim) {
    return Set.of();
  }

  @Override
  public SourceReader open(StoredPositions stored, Set<String> taken, Consumer<Observation> sink) {
    Feeder feeder = new Feeder(context);
    reader = new TopicReader(context, feeder, sink);
    feeder.start();
    return reader;
  }

  @Override
  public String total() {
    return LogSummary.counted(reader == null ? 0 : reader.events(), "event")
        + " from "
        + context.spec().path();
  }

  @Override
  public boolean isIncomplete() {
    return reader == null || reader.isIncomplete();
  }
}
