package tokentail.exporter.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.prometheus.client.Collector.MetricFamilySamples;
import io.prometheus.client.Collector.MetricFamilySamples.Sample;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tokentail.events.Failure;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Preemption;
import tokentail.events.Source;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.detect.Peers;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.exporter.fleet.Fleet;
import tokentail.exporter.fleet.FleetClock;
import tokentail.exporter.fleet.FleetView;
import tokentail.exporter.fleet.Limits;
import tokentail.exporter.prometheus.FleetCollector;
import tokentail.exporter.prometheus.Metric;
import tokentail.exporter.prometheus.Samples;

class WebServerTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final WebServer web =
      WebServer.bind(new InetSocketAddress(LOOPBACK, 0), List.of("Proxy.example"));
  private final HttpClient http = HttpClient.newHttpClient();

  @AfterEach
  void close() {
    web.close();
  }

  @Test
  void isAliveAtOnceAndReadyWhenTold() throws Exception {
    assertEquals(200, get("/healthz").statusCode());
    assertEquals(503, get("/readyz").statusCode());
    assertEquals(404, get("/metric").statusCode());

    web.serveOwn(() -> true);
    assertEquals(200, get("/readyz").statusCode());
  }

  @Test
  void servesFreshOwnAndFleetSeriesPlainOrGzipped() throws Exception {
    FleetView fleet = fleetOf(1);
    web.serve(() -> fleet, System::currentTimeMillis, () -> true);
    assertTrue(new String(get("/metrics").body(), UTF_8).contains("server=\"sé0\",} 2.0\n"));

    web.meters().counter("tokentail.things").increment();
    byte[] gzipped = get("/metrics", "Accept-Encoding", "gzip").body();
    String page =
        new String(new GZIPInputStream(new ByteArrayInputStream(gzipped)).readAllBytes(), UTF_8);
    assertTrue(page.contains("\ntokentail_things_total 1.0\n"), page);
  }

  @Test
  void collectsEverySampleOnceUnderItsOwnFamily() {
    FleetView fleet = fleetOf(500, "a \"quoted\" \\ é");
    List<Sample> wanted = new ArrayList<>();
    for (Metric metric : Metric.values()) {
      Samples.write(
          metric,
          fleet,
          (name, labels, value) ->
              wanted.add(new Sample(name, labels.names(), labels.values(), value)));
    }

    List<MetricFamilySamples> families = new FleetCollector(fleet).collect();

    assertEquals(wanted, families.stream().flatMap(family -> family.samples.stream()).toList());
    families.forEach(
        family -> assertTrue(family.samples.get(0).name.startsWith(family.name), family.name));
  }

  @Test
  void namesTheCureForAPortInUse() {
    Failure failure =
        assertThrows(
            Failure.class,
            () -> WebServer.bind(new InetSocketAddress(LOOPBACK, web.port()), List.of()));

    assertTrue(failure.getMessage().matches(".*:" + web.port() + ": the port is in use.*--listen"));
  }

  @Test
  void clientsThatNeverFinishAskingOrReadingDoNotBlockAScrape() throws Exception {
    FleetView fleet = fleetOf(10_000);
    web.serve(() -> fleet, System::currentTimeMillis, () -> true);
    List<Socket> stuck = new ArrayList<>();
    try {
      for (int i = 0; i < 300; i++) {
        Socket socket = new Socket(LOOPBACK, web.port());
        stuck.add(socket);
        String request = i < 290 ? "GET /metr" : "GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n";
        socket.getOutputStream().write(request.getBytes(UTF_8));
      }
      assertEquals('H', stuck.get(299).getInputStream().read());

      String page = new String(get("/metrics").body(), UTF_8);
      assertEquals(
          10_000, page.lines().filter(line -> line.startsWith("llm_preemptions_total")).count());
      assertEquals(
          2, page.lines().filter(line -> line.matches("# \\w+ llm_preemptions_total .*")).count());
    } finally {
      for (Socket socket : stuck) {
        socket.close();
      }
    }
  }

  private static FleetView fleetOf(int servers) {
    return fleetOf(servers, "sé");
  }

  private static FleetView fleetOf(int servers, String name) {
    var settings =
        new ExportSettings(
            Duration.ofSeconds(30),
            Duration.ofHours(1),
            servers,
            ExportSettings.DEFAULT_MAX_SERIES,
            Objectives.NONE);
    Fleet fleet =
        new Fleet(
            settings,
            FleetClock.eventTime(() -> 0),
            new Limits(servers, ExportSettings.DEFAULT_MAX_SERIES),
            new Peers());
    for (int i = 0; i < servers; i++) {
      Source source = new Source("h", name + i, "/log", Map.of());
      fleet.apply(
          new Observation(
              source,
              0,
              Origin.LOG,
              false,
              0,
              0,
              false,
              null,
              null,
              null,
              new Preemption(2),
              false));
    }
    return fleet.view();
  }

  private HttpResponse<byte[]> get(String path, String... headers)
      throws IOException, InterruptedException {
    var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + web.port() + path));
    if (headers.length > 0) {
      request.headers(headers);
    }
    return http.send(
        request.timeout(Duration.ofMinutes(1)).build(), HttpResponse.BodyHandlers.ofByteArray());
  }

  @ParameterizedTest
  @CsvSource({
    "/status.json, evil.example:9477, 403",
    "/, 127.0.0.1.evil.example, 403",
    "/status.json, localhost:9477, 200",
    "/status.json, '[::1]:9477', 200",
    "/status.json, proxy.example:443, 200",
    "/metrics, gpu7:9477, 200"
  })
  void onLoopbackThePageIsOnlyForItsOwnNames(String path, String host, int status)
      throws IOException {
    try (Socket socket = new Socket(LOOPBACK, web.port())) {
      socket
          .getOutputStream()
          .write("GET %s HTTP/1.1\r\nHost: %s\r\n\r\n".formatted(path, host).getBytes(UTF_8));
      assertEquals("HTTP/1.1 " + status, new String(socket.getInputStream().readNBytes(12), UTF_8));
    }
  }
}
