package tokentail.ingest.topic;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Topics;
import tokentail.events.text.Words;
import tokentail.ingest.source.LogSource;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.source.SourceReader;
import tokentail.ingest.source.StoredPositions;

/** One topic as a source. Its positions belong to no host, so agents can share its partitions. */
public final class TopicSource implements LogSource {
  private final TopicContext context;
  private @Nullable TopicReader reader;

  public TopicSource(TopicSpec spec, SourceContext shared, Clients events, Topics topics) {
    if (spec.cluster() == null) {
      spec.refuseIfAmong(topics);
    }
    context = new TopicContext(spec, shared, events, topics);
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
    return Words.plainCount(reader == null ? 0 : reader.events(), "event")
        + " from "
        + context.spec().path();
  }

  @Override
  public boolean isIncomplete() {
    return reader == null || reader.isIncomplete();
  }
}
