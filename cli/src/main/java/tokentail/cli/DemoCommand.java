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
import tokentail.cli.demo.LiveDemo;
import tokentail.events.Failure;
import tokentail.ingest.CommitInterval;
import tokentail.ingest.tail.PathPattern;
import tokentail.ingest.tail.SourceSpec;
import tokentail.ingest.tail.TailSettings;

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
      converter = Values.HostName.class,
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
      Pipeline.run(
          new Agent(following(demo.files(), zone), Optional.empty(), CommitInterval.DEFAULT),
          kafka,
          fleet,
          demo::start);
    } finally {
      Utils.delete(folder.toFile());
    }
    return 0;
  }

  private TailSettings following(List<Path> files, ZoneId zone) {
    FollowOptions usual = new FollowOptions();
    return new TailSettings(
        hostName,
        files.stream().map(file -> source(file, zone)).toList(),
        TailSettings.Mode.FOLLOW,
        null,
        null,
        new SourceOptions().maxFiles,
        usual.maxHeldBytes,
        usual.keepPositions);
  }

  /**
   * Named outright, since on a Kafka that outlives the demo the last one's files hold the names.
   */
  private static SourceSpec source(Path file, ZoneId zone) {
    String server = file.getFileName().toString().replaceFirst("\\.\\w+$", "");
    return new SourceSpec(
        List.of(new PathPattern(file.toString())), List.of(), server, null, Map.of(), zone, 1);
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
