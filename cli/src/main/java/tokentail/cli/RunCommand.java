package tokentail.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tokentail.ingest.source.ReadSettings;

@Command(
    name = "run",
    description = "Follow files and serve their metrics: ingest and export in one process.")
final class RunCommand implements Callable<Integer> {
  @Mixin final SourceOptions source = new SourceOptions();
  @Mixin final FollowOptions follow = new FollowOptions();
  @Mixin final FleetOptions fleet = new FleetOptions();
  @Mixin final KafkaOptions kafka = new KafkaOptions();
  @Mixin final CommonOptions common = new CommonOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Pipeline.run(follow.agent(source, kafka, ReadSettings.Mode.FOLLOW), kafka, fleet);
    return 0;
  }
}
