package tokentail.cli.export;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import tokentail.cli.Await;
import tokentail.events.kafka.Cluster;
import tokentail.events.kafka.Topics;
import tokentail.exporter.Exporter;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.exporter.http.WebServer;

/** An exporter and its web server in this JVM. */
final class RunningExporter implements AutoCloseable {
  final Exporter exporter;
  private final WebServer web =
      WebServer.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), List.of());
  private final CompletableFuture<Void> running;

  RunningExporter(EventTopic topic, boolean alone) {
    this(topic.cluster, topic.topics, alone);
  }

  RunningExporter(Cluster cluster, Topics topics, boolean alone) {
    var settings =
        new ExportSettings(
            Duration.ofSeconds(30),
            Duration.ofHours(24),
            20_000,
            ExportSettings.DEFAULT_MAX_SERIES,
            Objectives.NONE);
    exporter = new Exporter(cluster, topics, settings, web.meters(), alone);
    web.serve(exporter);
    running =
        CompletableFuture.runAsync(exporter::run, task -> new Thread(task, "exporter").start());
  }

  String text() throws IOException {
    try (InputStream page =
        URI.create("http://127.0.0.1:" + web.port() + "/metrics").toURL().openStream()) {
      return new String(page.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  Page page() throws IOException {
    return Page.of(text());
  }

  Page await(String what, Predicate<Page> test) {
    return Await.until(what, this::page, test);
  }

  /** The first page after it has caught up. */
  Page whenReady() throws IOException {
    Await.until("the exporter to catch up", exporter::ready);
    return page();
  }

  @Override
  public void close() {
    exporter.stop();
    running.orTimeout(1, TimeUnit.MINUTES).join();
    web.close();
  }
}
