package tokentail.exporter.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tokentail.events.Failure;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.prometheus.Metric;

/** What a real Prometheus cannot be made to do on cue. */
class RemoteWriterTest {
  private final Queue<String> answers = new ConcurrentLinkedQueue<>();
  private final List<String> authorizations = new CopyOnWriteArrayList<>();
  private HttpServer server;

  @BeforeEach
  void listen() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            authorizations.add(exchange.getRequestHeaders().getFirst("Authorization"));
            String answer = answers.remove();
            exchange.sendResponseHeaders(Integer.parseInt(answer.substring(0, 3)), 0);
            exchange.getResponseBody().write(answer.substring(4).getBytes(UTF_8));
          }
        });
    server.start();
  }

  @AfterEach
  void close() {
    server.stop(0);
  }

  @Test
  void triesAgainWithTheHeaderWhileTheReceiverIsBusy() {
    answers.addAll(List.of("503 busy", "429 slow down", "200 ok"));

    send("", "Authorization: Bearer a:b");

    assertEquals(List.of("Bearer a:b", "Bearer a:b", "Bearer a:b"), authorizations);
  }

  @Test
  void givesUpAtOnceOnBadCredentialsAndNeverQuotesThem() {
    answers.add("401 no");

    String refused = assertThrows(Failure.class, () -> send("me:secret@")).getMessage();
    String malformed =
        assertThrows(IllegalArgumentException.class, () -> send("", "Bearer secret")).getMessage();

    assertEquals(List.of("Basic bWU6c2VjcmV0"), authorizations);
    assertTrue(refused.contains("--remote-write-header"), refused);
    assertFalse((refused + malformed).contains("secret"));
  }

  @Test
  void namesTheSettingEvenWhenTooOldComesAsAServerError() {
    answers.add("500 too old sample");

    assertTrue(
        assertThrows(Failure.class, () -> send(""))
            .getMessage()
            .contains("out_of_order_time_window"));
  }

  @Test
  void doesNotSendAgainAfterA408() {
    answers.addAll(List.of("408 too slow", "200 ok"));

    assertThrows(Failure.class, () -> send(""));
    assertEquals(1, answers.size());
  }

  @Test
  void keepsTheProtocolsOwnHeaders() {
    for (String name :
        List.of(
            "content-type",
            "Content-Encoding",
            "USER-AGENT",
            "X-Prometheus-Remote-Write-Version")) {
      String refused =
          assertThrows(IllegalArgumentException.class, () -> send("", name + ": x")).getMessage();
      assertTrue(refused.contains("cannot set " + name), refused);
    }
  }

  private void send(String userInfo, String... headers) {
    URI url =
        URI.create(
            "http://" + userInfo + "127.0.0.1:" + server.getAddress().getPort() + "/api/v1/write");
    RemoteWriter writer = new RemoteWriter(url, List.of(headers));
    writer.add(
        new SeriesBuffer.Series(Metric.RUNNING, Metric.RUNNING.text(), Labels.NONE),
        ByteBuffer.allocate(SeriesBuffer.SAMPLE_BYTES));
    writer.flush();
  }
}
