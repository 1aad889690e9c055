package tokentail.cli.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import tokentail.cli.Await;
import tokentail.cli.TestBroker;
import tokentail.cli.Tokentail;

/** A real server's port and log, with {@code tokentail run} following the log. */
final class Watched implements AutoCloseable {
  final int port;
  final Map<String, String> environment = new HashMap<>();
  private final HttpClient http = HttpClient.newHttpClient();
  private final Path log;
  private final Tokentail run;
  private final List<ProcessHandle> started = new ArrayList<>();

  /** The key, if any, is the one under which the source gets the server's address. */
  Watched(Path folder, String key) throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    log = Files.createFile(folder.resolve("server.log"));
    Path config =
        Files.writeString(
            folder.resolve("config.yml"),
            "sources:\n  - paths: ['"
                + log
                + "']\n"
                + (key.isEmpty() ? "" : "    " + key + ": http://127.0.0.1:" + port + "\n"));
    run =
        Tokentail.start(
            "run",
            "--config=" + config,
            "--bootstrap-servers=" + TestBroker.shared().bootstrapServers(),
            "--topic=" + TestBroker.shared().newTopic(),
            "--partitions=1",
            "--idle-after=4s",
            "--listen=127.0.0.1:0");
  }

  /** Starts a process that appends to the log. */
  Process start(Object... command) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(Stream.of(command).map(Object::toString).toList());
    builder.environment().putAll(environment);
    Process process =
        builder
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
    started.add(process.toHandle());
    return process;
  }

  static void signal(String name, ProcessHandle process) throws Exception {
    assertEquals(
        0, new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor());
  }

  /** A killed server leaves its children behind. They are ended with the test. */
  void kill(Process server) {
    server.descendants().forEach(started::add);
    server.destroyForcibly().onExit().join();
  }

  CompletableFuture<Integer> post(String path, String json) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .POST(HttpRequest.BodyPublishers.ofString(json))
            .build();
    return http.sendAsync(request, HttpResponse.BodyHandlers.discarding())
        .thenApply(HttpResponse::statusCode);
  }

  void awaitAnswer(String path, String json) {
    Await.until("an answer from " + path, () -> post(path, json).get(), status -> status == 200);
  }

  String log() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  void awaitState(String state) {
    awaitSum(1, "llm_server_state", "state=\"" + state + "\"");
  }

  void awaitSum(double value, String metric, String label) {
    Await.until(
        metric + " " + label + " to be " + value, () -> sum(metric, label), sum -> sum == value);
  }

  double sum(String metric, String label) throws Exception {
    return run.metrics()
        .lines()
        .filter(line -> line.startsWith(metric + "{") && line.contains(label))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  String status() throws Exception {
    return run.get("/status.json").body();
  }

  @Override
  public void close() {
    run.close();
    for (ProcessHandle process : started) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }
}
