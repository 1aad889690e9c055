package tokentail.cli;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tokentail.cli.broker.EmbeddedBroker;
import tokentail.cli.config.OptionValues;
import tokentail.cli.config.Sources;
import tokentail.events.Failure;
import tokentail.ingest.agent.CommitInterval;
import tokentail.ingest.pods.PodWatch;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.find.PathGlob;

/** The options of the commands that publish what they read. */
final class FollowOptions {
  @Option(
      names = "--backfill-older",
      paramLabel = "TIME",
      description =
          "Mark as history, which live export ignores, the log records older than this that a file held when first seen.")
  @Nullable Duration backfillOlder;

  @Option(
      names = "--max-held-bytes",
      paramLabel = "SIZE",
      converter = OptionValues.Size.class,
      description = "How much of deleted, unread files is held open. Default: 1GiB.")
  long maxHeldBytes = 1L << 30;

  @Option(
      names = "--keep-positions",
      paramLabel = "TIME",
      description = "How long a deleted file's position is kept. Default: 7d.")
  Duration keepPositions = Duration.ofDays(7);

  @Option(
      names = "--commit-interval",
      paramLabel = "TIME",
      converter = OptionValues.Interval.class,
      description =
          "How long events are gathered for one commit, up to 5s. Longer spares the brokers and delays the metrics. A start, stop or crash never waits. Default: 5s, and for run 200ms.")
  CommitInterval commitInterval;

  FollowOptions(CommitInterval usual) {
    commitInterval = usual;
  }

  Agent agent(SourceOptions source, KafkaOptions kafka, ReadSettings.Mode mode) {
    source.refuseStreams();
    Sources others = source.configured().with(source.pages());
    if (mode == ReadSettings.Mode.ONCE) {
      source.refuseUrls(source.paths);
    }
    try {
      others.pods().forEach(PodWatch::api);
    } catch (IllegalArgumentException e) {
      throw new Failure(String.valueOf(e.getMessage()), e);
    }
    // Following the embedded broker's own segments would feed it for ever.
    List<PathGlob> excluded =
        kafka.bootstrapServers == null
            ? EmbeddedBroker.filesIn(kafka.dataDir()).stream()
                .map(file -> new PathGlob(file.toString()))
                .toList()
            : List.of();
    return new Agent(
        new ReadSettings(source.host(), mode, source.ignoreOlder, backfillOlder, keepPositions),
        new TailSettings(
            source.sources(source.paths).stream().map(spec -> spec.excluding(excluded)).toList(),
            List.of(),
            source.maxFiles,
            maxHeldBytes),
        others,
        commitInterval);
  }
}
