package tokentail.exporter.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.prometheus.client.Collector.MetricFamilySamples;
import io.prometheus.client.exporter.common.TextFormat;
import java.io.IOException;
import java.io.Writer;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tokentail.events.Failure;
import tokentail.exporter.Exporter;
import tokentail.exporter.fleet.FleetView;
import tokentail.exporter.prometheus.FleetCollector;

/** Serves {@code /metrics}, {@code /healthz}, {@code /readyz} and the page at {@code /}. */
public final class WebServer implements AutoCloseable {
  private static final String TEXT = "text/plain; charset=utf-8";

  /** Scrapers and probes use whatever name their configs have. */
  private static final Set<String> FOR_MACHINES = Set.of("/metrics", "/healthz", "/readyz");

  private static final String LANDING_PAGE =
      """
      <!doctype html>
      <title>tokentail</title>
      <h1>tokentail</h1>
      <p><a href="metrics">metrics</a> · <a href="healthz">healthz</a> · <a href="readyz">readyz</a>
      """;

  static {
    // The JDK's server takes these only as system properties. By default it waits for ever.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
    System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "60");
    System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
  }

  private final HttpServer server;
  private final HostCheck hosts;
  private final Exchanges exchanges = new Exchanges();
  private final OwnMeters own = new OwnMeters();
  private final SharedPage metrics =
      new SharedPage(TextFormat.CONTENT_TYPE_004, this::writeMetrics);
  private volatile Supplier<FleetView> fleet = () -> FleetView.EMPTY;
  private volatile LongSupplier nowMillis = System::currentTimeMillis;
  private volatile BooleanSupplier ready = () -> false;
  private volatile Supplier<Optional<String>> problem = Optional::empty;

  private volatile Supplier<List<String>> undelivered = List::of;
  private volatile boolean hasOwnAgent;

  /** There from the start, so that a page opened early fills in by itself. Null in an agent. */
  private volatile @Nullable StatusPage status =
      new StatusPage(
          () -> fleet.get(),
          () -> nowMillis.getAsLong(),
          () -> ready.getAsBoolean(),
          () -> hasOwnAgent,
          () -> undelivered.get());

  private WebServer(HttpServer server, HostCheck hosts) {
    this.hosts = hosts;
    this.server = server;
  }

  /**
   * Listens at once: alive, not ready, and with the process's own series only.
   *
   * @param allowedHosts the names under which a proxy may ask for the page on loopback
   */
  public static WebServer bind(InetSocketAddress address, List<String> allowedHosts) {
    String cannot = "cannot listen on " + address.getHostString() + ":" + address.getPort();
    WebServer web;
    try {
      web = new WebServer(HttpServer.create(address, 1024), HostCheck.of(address, allowedHosts));
    } catch (IOException e) {
      throw new Failure(
          String.valueOf(e.getMessage()).contains("in use")
              ? cannot + ": the port is in use; stop what holds it, or choose another with --listen"
              : cannot + " (" + e.getMessage() + "): choose another address with --listen",
          e);
    }
    web.server.setExecutor(web.exchanges);
    web.server.createContext("/", web::handle);
    web.server.start();
    return web;
  }

  /** The registry of the process's own metrics. */
  public MeterRegistry meters() {
    return own.registry();
  }

  public int port() {
    return server.getAddress().getPort();
  }

  /** Adds the series of a live exporter. */
  public void serve(Exporter exporter) {
    undelivered = exporter.notifier()::problems;
    serve(exporter::view, System::currentTimeMillis, exporter::ready);
  }

  /** Adds the series of any fleet, such as one that is being played back on its own clock. */
  public void serve(Supplier<FleetView> fleet, LongSupplier nowMillis, BooleanSupplier ready) {
    this.fleet = fleet;
    this.nowMillis = nowMillis;
    this.ready = ready;
  }

  /** For a process with no fleet: only tells {@code /readyz} what to answer. */
  public void serveOwn(BooleanSupplier ready) {
    status = null;
    this.ready = ready;
  }

  /** While there is a problem, {@code /readyz} fails with it as its text. */
  public void reportProblem(Supplier<Optional<String>> problem) {
    this.problem = problem;
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
      String method = exchange.getRequestMethod();
      if (!method.equals("GET") && !method.equals("HEAD")) {
        exchange.getResponseHeaders().set("Allow", "GET, HEAD");
        send(exchange, 405, TEXT, "only GET and HEAD are allowed\n");
        return;
      }
      String path = exchange.getRequestURI().getPath();
      if (!FOR_MACHINES.contains(path)
          && !hosts.admits(exchange.getRequestHeaders().getFirst("Host"))) {
        send(
            exchange,
            403,
            TEXT,
            "this host name is not allowed: use localhost, or name your proxy with --allowed-hosts\n");
        return;
      }
      StatusPage page = status;
      if (page != null && page.handle(exchange)) {
        return;
      }
      switch (path) {
        case "/metrics" -> metrics.send(exchange);
        case "/healthz" -> send(exchange, 200, TEXT, "ok\n");
        case "/readyz" -> {
          String fault =
              problem.get().orElse(ready.getAsBoolean() ? null : "not caught up with Kafka");
          send(exchange, fault == null ? 200 : 503, TEXT, (fault == null ? "ok" : fault) + "\n");
        }
        case "/" -> send(exchange, 200, "text/html; charset=utf-8", LANDING_PAGE);
        default -> send(exchange, 404, TEXT, "not found: try /metrics\n");
      }
    }
  }

  private void writeMetrics(Writer out) throws IOException {
    // Read first, so that a page that says it is ready has all of its servers.
    var ownFamilies = own.families();
    Iterator<MetricFamilySamples> families = new FleetCollector(fleet.get()).families().iterator();
    while (families.hasNext()) {
      TextFormat.write004(out, Collections.enumeration(List.of(families.next())));
    }
    TextFormat.write004(out, Collections.enumeration(ownFamilies));
  }

  private static void send(HttpExchange exchange, int status, String type, String body)
      throws IOException {
    exchange.getResponseHeaders().set("Content-Type", type);
    if (begin(exchange, status)) {
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }

  /** Sends the headers, and returns whether a body is to follow. */
  static boolean begin(HttpExchange exchange, int status) throws IOException {
    boolean hasBody = !exchange.getRequestMethod().equals("HEAD");
    exchange.sendResponseHeaders(status, hasBody ? 0 : -1);
    return hasBody;
  }

  @Override
  public void close() {
    server.stop(0);
    exchanges.close();
  }

  /** Says that this process reads logs too, so that the page never advises starting an agent. */
  public void haveOwnAgent() {
    hasOwnAgent = true;
  }
}
