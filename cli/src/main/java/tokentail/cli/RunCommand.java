package tokentail.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tokentail.ingest.agent.CommitInterval;
import tokentail.ingest.source.ReadSettings;

@Command(
    name = "run",
    description = "Follow files and serve their metrics: ingest and export in one process.")
final class RunCommand implements Callable<Integer>, DaemonPlan.Maker {
  @Mixin final SourceOptions source = new SourceOptions();
  @Mixin final FollowOptions follow = new FollowOptions(CommitInterval.SHORTEST);
  @Mixin final FleetOptions fleet = new FleetOptions();
  @Mixin final NotifyOptions notify = new NotifyOptions();
  @Mixin final KafkaOptions kafka = new KafkaOptions();
  @Mixin final CommonOptions common = new CommonOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Pipeline.run(common.reloading(this), kafka, fleet, notify, () -> {});
    return 0;
  }

  @Override
  public DaemonPlan plan() {
    return new DaemonPlan(
            follow.agent(source, kafka, ReadSettings.Mode.FOLLOW),
            fleet.settings().objectives(),
            notify.receivers(),
            common.config())
        .withKnownLabels(kafka.isEmbedded(), common.commandLine());
  }
}
