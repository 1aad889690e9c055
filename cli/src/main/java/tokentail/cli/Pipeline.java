package tokentail.cli;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import tokentail.events.Failure;
import tokentail.exporter.Exporter;
import tokentail.exporter.http.WebServer;

/** Ingest and export in one process. When either ends, so does the other. */
final class Pipeline {
  private Pipeline() {}

  /**
   * Returns after a signal. It calls {@code started} once an embedded broker is up and the page is
   * served.
   */
  static void run(
      Reload reload,
      KafkaOptions kafkaOptions,
      FleetOptions fleet,
      NotifyOptions notify,
      Runnable started)
      throws IOException, InterruptedException {
    try (WebServer web = fleet.bind();
        Kafka kafka = kafkaOptions.open()) {
      Exporter exporter =
          new Exporter(
              kafka.cluster(), kafka.topics(), fleet.settings(), web.meters(), kafka.runsHere());
      reload.steer(exporter, notify.pageUrl(fleet.listen, web.port()));
      RunningAgent ingester = reload.startAgent(kafka, web.meters());
      web.reportProblem(ingester::problem);
      web.haveOwnAgent();
      web.serve(exporter);
      Shutdown.onSignal(ingester::stop);
      Web.announce(fleet.listen, web, true);
      kafka.announce();
      started.run();
      CompletableFuture<Void> exporting =
          CompletableFuture.runAsync(exporter::run, task -> new Thread(task, "exporter").start())
              .whenComplete((done, error) -> ingester.stop());
      try {
        ingester.run();
      } finally {
        exporter.stop();
        exporting.exceptionally(error -> null).join();
      }
      try {
        exporting.get();
      } catch (ExecutionException e) {
        throw e.getCause() instanceof Failure failure
            ? failure
            : new IllegalStateException(e.getCause());
      }
    }
  }
}
