package tokentail.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.kafka.common.utils.Utils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tokentail.cli.config.OptionValues;
import tokentail.cli.config.Sources;
import tokentail.cli.demo.LiveDemo;
import tokentail.events.Failure;
import tokentail.ingest.agent.CommitInterval;
import tokentail.ingest.parse.own.SourceFormats;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.SourceConfig;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.PathGlob;

@Command(
    name = "demo",
    description = {
      "Run the real pipeline over the logs of a simulated fleet, with incidents.",
      "The logs, and the data dir unless one is given, are in a folder that is removed on exit."
    })
final class DemoCommand implements Callable<Integer> {
  @Option(
      names = "--host-name",
      paramLabel = "NAME",
      converter = OptionValues.HostName.class,
      description = "The events' host. Default: demo.")
  String hostName = "demo";

  @Mixin final FleetOptions fleet = new FleetOptions();

  @Mixin final KafkaOptions kafka = new KafkaOptions();
  @Mixin final CommonOptions common = new CommonOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path folder = temporaryFolder();
    if (kafka.dataDir == null) {
      kafka.dataDir = folder.resolve("data");
    }
    ZoneId zone = ZoneId.systemDefault();
    try (LiveDemo demo = new LiveDemo(Files.createDirectory(folder.resolve("logs")), zone)) {
      // The demo is no place for a config file's receivers, which would be paged for made-up
      // incidents.
      DaemonPlan plan =
          new DaemonPlan(
              following(demo.files(), zone),
              fleet.settings().objectives(),
              List.of(),
              Optional.empty());
      Pipeline.run(new Reload(plan, () -> plan), kafka, fleet, new NotifyOptions(), demo::start);
    } finally {
      Utils.delete(folder.toFile());
    }
    return 0;
  }

  private Agent following(List<Path> files, ZoneId zone) {
    FollowOptions usual = new FollowOptions(CommitInterval.SHORTEST);
    return new Agent(
        new ReadSettings(hostName, ReadSettings.Mode.FOLLOW, null, null, usual.keepPositions),
        new TailSettings(
            files.stream().map(file -> source(file, zone)).toList(),
            List.of(),
            new SourceOptions().maxFiles,
            usual.maxHeldBytes),
        Sources.NONE,
        usual.commitInterval);
  }

  /**
   * Named outright, since on a Kafka that outlives the demo the last one's files hold the names.
   */
  private static FileSpec source(Path file, ZoneId zone) {
    String server = file.getFileName().toString().replaceFirst("\\.\\w+$", "");
    return new FileSpec(
        List.of(new PathGlob(file.toString())),
        List.of(),
        new SourceConfig(server, null, Map.of(), zone, 1, SourceFormats.NONE),
        null,
        null);
  }

  private static Path temporaryFolder() {
    try {
      return Files.createTempDirectory("tokentail-demo-");
    } catch (IOException e) {
      throw new Failure(
          "cannot write to %s (%s): name another folder with JAVA_OPTS=-Djava.io.tmpdir=DIR"
              .formatted(System.getProperty("java.io.tmpdir"), Failure.reason(e)),
          e);
    }
  }
}
