package tokentail.ingest.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An HTTP server on a free loopback port, which notes the paths that it is asked for. */
public final class LoopbackServer implements AutoCloseable {
  public final List<String> asked = new CopyOnWriteArrayList<>();
  public final int port;
  public volatile HttpHandler handler = exchange -> answer(exchange, 200, "");
  private final HttpServer server;

  public LoopbackServer() throws IOException {
    server =
        HttpServer.create(new InetSocketAddress(InetAddress.getAllByName("127.0.0.1")[0], 0), 0);
    port = server.getAddress().getPort();
    server.createContext(
        "/",
        exchange -> {
          asked.add(exchange.getRequestURI().toString());
          handler.handle(exchange);
        });
    server.start();
  }

  public static void answer(HttpExchange exchange, int status, String body) throws IOException {
    byte[] bytes = body.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
    exchange.getResponseBody().write(bytes);
    exchange.close();
  }

  /** Closes the port. */
  public void kill() {
    server.stop(0);
  }

  @Override
  public void close() {
    kill();
  }
}
