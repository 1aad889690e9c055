package tokentail.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tokentail.exporter.Exporter;
import tokentail.exporter.http.WebServer;

@Command(name = "export", description = "Consume events from Kafka and serve Prometheus metrics.")
final class ExportCommand implements Callable<Integer>, DaemonPlan.Maker {
  @Mixin final FleetOptions fleet = new FleetOptions();
  @Mixin final NotifyOptions notify = new NotifyOptions();
  @Mixin final KafkaOptions kafkaOptions = new KafkaOptions();
  @Mixin final CommonOptions common = new CommonOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Reload reload = common.reloading(this);
    try (WebServer web = fleet.bind();
        Kafka kafka = kafkaOptions.open()) {
      Exporter exporter =
          new Exporter(kafka.cluster(), kafka.topics(), fleet.settings(), web.meters(), false);
      web.serve(exporter);
      reload.steer(exporter, notify.pageUrl(fleet.listen, web.port()));
      Shutdown.onSignal(exporter::stop);
      Web.announce(fleet.listen, web, true);
      kafka.announce();
      exporter.run();
    }
    return 0;
  }

  @Override
  public DaemonPlan plan() {
    return new DaemonPlan(null, fleet.settings().objectives(), notify.receivers(), common.config())
        .withKnownLabels(false, common.commandLine());
  }
}
