package tokentail.cli;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.http.WebServer;
import tokentail.ingest.agent.CommitInterval;
import tokentail.ingest.agent.Ingester;
import tokentail.ingest.source.ReadSettings;

@Command(
    name = "ingest",
    description = "Follow files and publish their events to Kafka, exactly once.")
final class IngestCommand implements Callable<Integer>, DaemonPlan.Maker {
  private static final Logger LOG = LoggerFactory.getLogger(IngestCommand.class);

  @Option(
      names = "--once",
      description = "Load history: read to the end, say how to replay it, and exit.")
  boolean once;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Serve the agent's own metrics and health here. Default: nowhere.")
  @Nullable InetSocketAddress listen;

  @Mixin final SourceOptions source = new SourceOptions();
  @Mixin final FollowOptions follow = new FollowOptions(CommitInterval.LONGEST);
  @Mixin final KafkaOptions kafkaOptions = new KafkaOptions();
  @Mixin final CommonOptions common = new CommonOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Reload reload = common.reloading(this);
    try (WebServer web = listen == null ? null : WebServer.bind(listen, List.of());
        Kafka kafka = kafkaOptions.open()) {
      RunningAgent ingester =
          reload.startAgent(kafka, web == null ? new SimpleMeterRegistry() : web.meters());
      Shutdown.onSignal(ingester::stop);
      if (web != null) {
        web.reportProblem(ingester::problem);
        web.serveOwn(ingester::ready);
        Web.announce(requireNonNull(listen), web, false);
      }
      kafka.announce();
      Ingester.Outcome outcome = ingester.run();
      return once ? sumUp(outcome) : 0;
    }
  }

  @Override
  public DaemonPlan plan() {
    return new DaemonPlan(
        follow.agent(
            source, kafkaOptions, once ? ReadSettings.Mode.ONCE : ReadSettings.Mode.FOLLOW),
        Objectives.NONE,
        List.of(),
        common.config());
  }

  private int sumUp(Ingester.Outcome outcome) {
    LOG.info(
        outcome.complete() ? "Loaded {}" : "Not everything was loaded; read {}", outcome.total());
    if (outcome.oldest().isPresent() && outcome.newest().isPresent()) {
      LOG.info(
          "To replay them: tokentail replay{} --from {} --to {}",
          kafkaOptions.asFlags(),
          outcome.oldest().get().truncatedTo(ChronoUnit.SECONDS),
          // Far enough for a sample to fall after the last event.
          outcome.newest().get().truncatedTo(ChronoUnit.SECONDS).plusSeconds(16));
    }
    return outcome.complete() ? 0 : Main.FAILED;
  }
}
