package tokentail.cli;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.cli.config.Sources;
import tokentail.events.Failure;
import tokentail.events.kafka.Cluster;
import tokentail.ingest.agent.CommitInterval;
import tokentail.ingest.agent.Ingester;
import tokentail.ingest.journal.JournalSource;
import tokentail.ingest.scrape.ScrapeSource;
import tokentail.ingest.source.CompositeSource;
import tokentail.ingest.source.LogSource;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.tail.FileSource;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.topic.TopicSource;
import tokentail.ingest.topic.TopicSpec;

/**
 * What an agent is to read, and how often it commits. Of {@code others}, the files are in {@code
 * files}.
 */
record Agent(ReadSettings settings, TailSettings files, Sources others, CommitInterval interval) {
  /** An agent that is ready to run, with what its successor after a reload must know. */
  record Prepared(Ingester ingester, FileSource logs, boolean scrapes) {}

  Prepared prepare(Kafka kafka, MeterRegistry meters, @Nullable Prepared earlier) {
    SourceContext context = SourceContext.of(settings, meters, Clock.SYSTEM);
    List<LogSource> parts = new ArrayList<>();
    FileSource logs = new FileSource(files, context);
    if ((earlier != null && logs.succeed(earlier.logs()))
        || files.sources().stream().anyMatch(source -> !source.paths().isEmpty())) {
      parts.add(logs);
    }
    boolean scrapes = !others.scrapes().isEmpty() || !others.pods().isEmpty();
    if (scrapes || (earlier != null && earlier.scrapes())) {
      if (!settings.follows()) {
        throw new Failure(
            "--once cannot read the metrics and kubernetes of a source: leave them out of the config file");
      }
      parts.add(
          new ScrapeSource(
              others.scrapes(), others.pods(), logs::openLogs, context.forAnotherSource()));
    }
    if (!others.journals().isEmpty()) {
      parts.add(new JournalSource(others.journals(), context.forAnotherSource()));
    }
    for (Sources.Topic topic : others.topics()) {
      TopicSpec spec = new TopicSpec(topic.name(), clusterOf(topic, kafka), topic.config());
      parts.add(new TopicSource(spec, context.forAnotherSource(), kafka.cluster(), kafka.topics()));
    }
    return new Prepared(
        new Ingester(
            CompositeSource.of(parts),
            settings.host(),
            settings.follows(),
            interval,
            kafka.cluster(),
            kafka.topics(),
            meters,
            Clock.SYSTEM),
        logs,
        scrapes);
  }

  /** Null for the cluster of the events. Another cluster is never sent that one's credentials. */
  private static @Nullable Cluster clusterOf(Sources.Topic topic, Kafka kafka) {
    if (topic.bootstrapServers() == null && topic.kafkaConfig() == null) {
      return null;
    }
    Map<String, String> properties =
        KafkaOptions.clientProperties(
            topic.kafkaConfig(), "the kafka-config of kafka-topic " + topic.name());
    String servers =
        properties.getOrDefault("bootstrap.servers", kafka.cluster().bootstrapServers());
    return new Cluster(requireNonNullElse(topic.bootstrapServers(), servers), properties);
  }
}
