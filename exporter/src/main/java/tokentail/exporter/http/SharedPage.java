package tokentail.exporter.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.zip.GZIPInputStream;
import tokentail.events.FastGzip;

/**
 * A page that can be large. It is rendered once at a time, into gzipped memory, and requests that
 * waited meanwhile share the next rendering. A slow client thus holds no lock and little memory.
 */
final class SharedPage {
  /** Writes the page as it is now. */
  interface Renderer {
    void render(Writer out) throws IOException;
  }

  private static final int BUFFER = 32 << 10;

  private final String contentType;
  private final Renderer renderer;
  private byte[] gzipped = {};
  private long renderedAtNanos = System.nanoTime();

  SharedPage(String contentType, Renderer renderer) {
    this.contentType = contentType;
    this.renderer = renderer;
  }

  void send(HttpExchange exchange) throws IOException {
    byte[] page = noOlderThan(System.nanoTime());
    exchange.getResponseHeaders().set("Content-Type", contentType);
    exchange.getResponseHeaders().set("Vary", "Accept-Encoding");
    String accepted = exchange.getRequestHeaders().getFirst("Accept-Encoding");
    InputStream body = new ByteArrayInputStream(page);
    if (accepted != null && accepted.contains("gzip")) {
      exchange.getResponseHeaders().set("Content-Encoding", "gzip");
    } else {
      body = new GZIPInputStream(body, BUFFER);
    }
    try (InputStream in = body) {
      if (WebServer.begin(exchange, 200)) {
        byte[] buffer = new byte[BUFFER];
        for (int read; (read = in.read(buffer)) > 0; ) {
          exchange.getResponseBody().write(buffer, 0, read);
        }
      }
    }
  }

  private synchronized byte[] noOlderThan(long nanos) throws IOException {
    if (renderedAtNanos - nanos <= 0) {
      long start = System.nanoTime();
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (Writer out =
          new CharBufferedWriter(new OutputStreamWriter(new FastGzip(bytes), UTF_8))) {
        renderer.render(out);
      }
      gzipped = bytes.toByteArray();
      renderedAtNanos = start;
    }
    return gzipped;
  }
}
