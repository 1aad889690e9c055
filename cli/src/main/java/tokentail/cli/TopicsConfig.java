package tokentail.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.kafka.Cluster;
import tokentail.ingest.source.LogSource;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.find.ServerTemplate;
import tokentail.ingest.topic.TopicSource;
import tokentail.ingest.topic.TopicSpec;

/** The config file's {@code kafka-topic} sources. */
final class TopicsConfig {
  private record Entry(
      String name,
      @Nullable String servers,
      @Nullable String properties,
      ServerTemplate template) {}

  private final ConfigFile config;
  private final List<Entry> entries = new ArrayList<>();

  TopicsConfig(ConfigFile config) {
    this.config = config;
  }

  void add(JsonNode source, SourceDescription description) {
    String name = config.text(source, "kafka-topic");
    if (name == null) {
      throw config.wrong("kafka-topic has no value: give it the name of a topic");
    }
    String servers = String.join(",", config.texts(source, "bootstrap-servers"));
    Entry entry =
        new Entry(
            new Values.KafkaName().convert(name),
            servers.isEmpty() ? null : servers,
            config.text(source, "kafka-config"),
            description.template(List.of()));
    if (entries.stream().anyMatch(other -> other.name.equals(name))) {
      throw config.wrong(
          "kafka-topic "
              + name
              + " is in two sources: keep one, or give each cluster its own agent");
    }
    entries.add(entry);
  }

  List<LogSource> sources(TailSettings settings, Kafka kafka, MeterRegistry meters, Clock clock) {
    return entries.stream()
        .map(entry -> new TopicSpec(entry.name, cluster(entry, kafka), entry.template))
        .<LogSource>map(
            spec -> new TopicSource(spec, settings, kafka.cluster(), kafka.topics(), meters, clock))
        .toList();
  }

  /** Another cluster is never sent the credentials of the events cluster. */
  private static @Nullable Cluster cluster(Entry entry, Kafka kafka) {
    if (entry.servers == null && entry.properties == null) {
      return null;
    }
    Map<String, String> properties =
        KafkaOptions.clientProperties(
            entry.properties == null ? null : Path.of(entry.properties),
            "the kafka-config of kafka-topic " + entry.name);
    String servers =
        properties.getOrDefault("bootstrap.servers", kafka.cluster().bootstrapServers());
    return new Cluster(requireNonNullElse(entry.servers, servers), properties);
  }
}
