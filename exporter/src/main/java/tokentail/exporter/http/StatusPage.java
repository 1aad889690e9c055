package tokentail.exporter.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.fleet.FleetView;
import tokentail.exporter.pages.FrontEnd;

/** The page at {@code /}: its files and its JSON. */
record StatusPage(
    Supplier<FleetView> fleet,
    LongSupplier nowMillis,
    BooleanSupplier ready,
    BooleanSupplier hasOwnAgent,
    Supplier<List<String>> undelivered) {
  /** Even if a name from a log got in as markup, it could load and run nothing. */
  private static final String POLICY = "default-src 'self'; img-src data:; base-uri 'none'";

  private static final Map<String, String> TYPES =
      Map.of(
          "html",
          "text/html",
          "css",
          "text/css",
          "js",
          "text/javascript",
          "json",
          "application/json");

  /** Answers the request if it is for one of the page's paths, and returns whether it was. */
  boolean handle(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    String name = path.equals("/") ? "status.html" : path.substring(1);
    String body = content(name, Query.of(exchange.getRequestURI().getRawQuery()));
    if (body == null) {
      return false;
    }
    exchange
        .getResponseHeaders()
        .set("Content-Type", TYPES.get(name.substring(name.indexOf('.') + 1)) + "; charset=utf-8");
    exchange.getResponseHeaders().set("Content-Security-Policy", POLICY);
    exchange.getResponseHeaders().set("Cache-Control", "no-store");
    if (WebServer.begin(exchange, 200)) {
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
    return true;
  }

  private @Nullable String content(String name, Query query) {
    if (!name.equals("status.json") && !name.equals("server.json")) {
      return FrontEnd.file(name);
    }
    // Read on both sides, so that a page that says it is ready has all of its servers.
    boolean wasReady = ready.getAsBoolean();
    FleetView view = fleet.get();
    boolean isReady = wasReady && ready.getAsBoolean();
    StatusReport report = new StatusReport(query, nowMillis.getAsLong());
    ObjectNode json =
        name.equals("status.json")
            ? report.of(view, isReady).put("has_own_agent", hasOwnAgent.getAsBoolean())
            : report.server(view).put("ready", isReady);
    undelivered.get().forEach(json.putArray("undelivered")::add);
    return json.toString();
  }
}
