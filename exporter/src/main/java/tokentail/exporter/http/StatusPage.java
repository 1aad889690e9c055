package tokentail.exporter.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tokentail.exporter.metrics.FleetView;
import tokentail.exporter.metrics.Labels;
import tokentail.exporter.metrics.ServerView;

/** The page at {@code /}: its three files, its JSON, and the sampling that gives it a past. */
final class StatusPage implements AutoCloseable {
  private static final int DEFAULT_ROWS = 100;
  private static final int MOST_ROWS = 2000;

  /** Even if a name from a log got in as markup, it could load and run nothing. */
  private static final String POLICY = "default-src 'self'; img-src data:; base-uri 'none'";

  private final Supplier<FleetView> fleet;
  private final BooleanSupplier ready;
  private final Thread sampler = new Thread(this::keepSampling, "status-sampler");
  private volatile Map<Labels, Trend> trends = Map.of();

  StatusPage(Supplier<FleetView> fleet, BooleanSupplier ready) {
    this.fleet = fleet;
    this.ready = ready;
  }

  void start() {
    sampler.setDaemon(true);
    sampler.start();
  }

  private void keepSampling() {
    while (!Thread.currentThread().isInterrupted()) {
      sampleOnce();
      LockSupport.parkNanos(Trend.STEP.toNanos());
    }
  }

  /** Adds a sample to each server's trend, and lets go of the servers that are gone. */
  private void sampleOnce() {
    Map<Labels, Trend> next = new HashMap<>();
    for (ServerView server : fleet.get().servers()) {
      if (server.state() != null) {
        Trend trend = trendOf(server);
        trend.add(Load.of(server).throughputTps());
        next.put(server.labels(), trend);
      }
    }
    trends = next;
  }

  private Trend trendOf(ServerView server) {
    Trend known = trends.get(server.labels());
    return known == null ? new Trend() : known;
  }

  /** Answers the request if it is for one of the page's paths, and returns whether it was. */
  boolean handle(HttpExchange exchange) throws IOException {
    switch (exchange.getRequestURI().getPath()) {
      case "/" -> send(exchange, "text/html", resource("status.html"));
      case "/status.css" -> send(exchange, "text/css", resource("status.css"));
      case "/status.js" -> send(exchange, "text/javascript", resource("status.js"));
      case "/status.json" -> {
        String query = requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
        send(exchange, "application/json", report(query).getBytes(UTF_8));
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  /** The JSON for a query such as {@code filter=stalled&limit=200}. */
  private String report(String query) {
    String limit = parameter(query, "limit");
    int rows = limit.matches("\\d{1,9}") ? Integer.parseInt(limit) : DEFAULT_ROWS;
    // Read first, so that a page that says it is ready has all of its servers.
    boolean isReady = ready.getAsBoolean();
    return new StatusReport(
            parameter(query, "filter"), Math.min(rows, MOST_ROWS), System.currentTimeMillis())
        .of(fleet.get(), isReady, this::trendOf)
        .toString();
  }

  private static String parameter(String query, String name) {
    return Stream.of(query.split("&"))
        .filter(pair -> pair.startsWith(name + "="))
        .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
        .findFirst()
        .orElse("");
  }

  private static byte[] resource(String name) throws IOException {
    try (InputStream in = requireNonNull(StatusPage.class.getResourceAsStream(name), name)) {
      return in.readAllBytes();
    }
  }

  private static void send(HttpExchange exchange, String type, byte[] body) throws IOException {
    exchange.getResponseHeaders().set("Content-Type", type + "; charset=utf-8");
    exchange.getResponseHeaders().set("Content-Security-Policy", POLICY);
    exchange.getResponseHeaders().set("Cache-Control", "no-store");
    if (WebServer.begin(exchange, 200)) {
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    sampler.interrupt();
  }
}
