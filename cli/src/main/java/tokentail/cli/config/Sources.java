package tokentail.cli.config;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.journal.JournalSpec;
import tokentail.ingest.pods.PodWatch;
import tokentail.ingest.scrape.ScrapeSpec;
import tokentail.ingest.source.SourceConfig;
import tokentail.ingest.tail.find.FileSpec;

/** The config file's {@code sources}, sorted by kind. */
public record Sources(
    List<FileSpec> files,
    List<JournalSpec> journals,
    List<Topic> topics,
    List<ScrapeSpec> scrapes,
    List<PodWatch> pods) {
  public static final Sources NONE =
      new Sources(List.of(), List.of(), List.of(), List.of(), List.of());

  /**
   * A topic to read.
   *
   * @param bootstrapServers null for the cluster of the events, unless {@code kafkaConfig} names
   *     another
   */
  public record Topic(
      String name,
      @Nullable String bootstrapServers,
      @Nullable Path kafkaConfig,
      SourceConfig config) {}

  public Sources with(List<ScrapeSpec> more) {
    return new Sources(
        files, journals, topics, Stream.concat(scrapes.stream(), more.stream()).toList(), pods);
  }

  static Sources of(List<SourceEntry> entries, ZoneId zone) {
    Sources all =
        new Sources(
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>());
    for (SourceEntry entry : entries) {
      if (entry.journal() != null) {
        all.journals.add(entry.journalSpec(zone));
      } else if (entry.kafkaTopic() == null) {
        entry.addTo(all, zone);
      } else if (all.topics.stream().anyMatch(other -> other.name.equals(entry.kafkaTopic()))) {
        throw new IllegalArgumentException(
            "kafka-topic "
                + entry.kafkaTopic()
                + " is in two sources: keep one, or give each cluster its own agent");
      } else {
        all.topics.add(entry.topic(zone));
      }
    }
    return all;
  }

  /**
   * The names of the labels that these sources give their servers, apart from what their paths
   * capture.
   */
  public Stream<String> labelNames() {
    return Stream.concat(
        journals.stream().limit(1).map(any -> JournalSpec.CAPTURE),
        Stream.of(
                files.stream().map(FileSpec::config),
                journals.stream().map(JournalSpec::config),
                scrapes.stream().map(ScrapeSpec::config),
                topics.stream().map(Topic::config))
            .flatMap(configs -> configs)
            .flatMap(config -> config.labels().keySet().stream()));
  }

  /** The keys of the kinds other than files that are used, such as "journal". */
  public List<String> otherKinds() {
    return Stream.of(
            journals.isEmpty() ? null : "journal",
            topics.isEmpty() ? null : "kafka-topic",
            scrapes.isEmpty() ? null : "metrics",
            pods.isEmpty() ? null : "kubernetes")
        .filter(Objects::nonNull)
        .toList();
  }
}
