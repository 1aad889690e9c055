package tokentail.exporter.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.xerial.snappy.Snappy;
import tokentail.events.Failure;
import tokentail.events.WebRequests;

/** Sends samples to Prometheus, Mimir or VictoriaMetrics, one request at a time and in order. */
public final class RemoteWriter {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteWriter.class);
  private static final int SAMPLES_PER_REQUEST = 5000;
  private static final int ATTEMPTS = 7;
  private static final long FIRST_PAUSE_MILLIS = 250;
  private static final Pattern TOO_OLD = Pattern.compile("out of bounds|too.old|out.of.order");

  /** The protocol requires these, and forbids a sender to let its users change them. */
  private static final Map<String, String> OWN_HEADERS =
      Map.of(
          "Content-Type", "application/x-protobuf",
          "Content-Encoding", "snappy",
          "User-Agent", "tokentail",
          "X-Prometheus-Remote-Write-Version", "0.1.0");

  private record Answer(int status, String text, long retryAfterMillis) {}

  private final HttpClient http = WebRequests.client().build();
  private final HttpRequest.Builder template;

  /** The URL without its credentials or query, for messages. */
  private final String receiver;

  private WriteRequest pending = new WriteRequest();
  private long sent;

  /** A user and password in the URL are sent as basic authentication. */
  public RemoteWriter(URI url, List<String> headers) {
    if (!WebRequests.isHttp(url)) {
      throw new IllegalArgumentException(
          "--remote-write needs a URL such as http://localhost:9090/api/v1/write");
    }
    receiver =
        url.getScheme()
            + "://"
            + url.getHost()
            + (url.getPort() < 0 ? "" : ":" + url.getPort())
            + url.getRawPath();
    template = WebRequests.to(url).timeout(Duration.ofSeconds(30));
    OWN_HEADERS.forEach(template::setHeader);
    headers.forEach(this::addHeader);
  }

  private void addHeader(String header) {
    int colon = header.indexOf(':');
    String name = header.substring(0, Math.max(0, colon));
    if (OWN_HEADERS.keySet().stream().anyMatch(name::equalsIgnoreCase)) {
      throw new IllegalArgumentException(
          "--remote-write-header cannot set " + name + ", which belongs to the protocol");
    }
    try {
      template.setHeader(name, header.substring(colon + 1).strip());
    } catch (IllegalArgumentException e) {
      // Its message would quote the value, which is a secret.
      throw new IllegalArgumentException(
          "--remote-write-header needs 'Name: value', such as 'Authorization: Bearer TOKEN'");
    }
  }

  void add(SeriesBuffer.Series series, ByteBuffer samples) {
    pending.add(series, samples);
    if (pending.samples() >= SAMPLES_PER_REQUEST) {
      flush();
    }
  }

  void flush() {
    if (pending.samples() == 0) {
      return;
    }
    try {
      deliver(pending.toBytes());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("interrupted after " + sent + " samples", e);
    }
    sent += pending.samples();
    pending = new WriteRequest();
  }

  private void deliver(byte[] body) throws InterruptedException {
    for (int attempt = 1; ; attempt++) {
      long pauseMillis = FIRST_PAUSE_MILLIS << (attempt - 1);
      String trouble;
      try {
        Answer answer = post(body);
        if (answer.status / 100 == 2) {
          return;
        }
        trouble = receiver + " answered " + answer.status + " (" + answer.text + ")";
        String cure = cure(answer);
        if (cure != null) {
          throw new Failure(trouble + " after taking " + sent + " samples: " + cure);
        }
        pauseMillis = Math.max(pauseMillis, answer.retryAfterMillis);
      } catch (IOException e) {
        trouble =
            "cannot reach "
                + receiver
                + " ("
                + (e.getMessage() == null ? "no connection" : e.getMessage())
                + ")";
      }
      if (attempt == ATTEMPTS) {
        throw new Failure(
            trouble
                + "; gave up after "
                + sent
                + " samples: check that it runs, and --remote-write");
      }
      if (attempt == 1) {
        LOG.warn("{}; trying again", trouble);
      }
      Thread.sleep(pauseMillis);
    }
  }

  private Answer post(byte[] body) throws IOException, InterruptedException {
    HttpRequest request =
        template.copy().POST(HttpRequest.BodyPublishers.ofByteArray(Snappy.compress(body))).build();
    HttpResponse<InputStream> response =
        http.send(request, HttpResponse.BodyHandlers.ofInputStream());
    try (InputStream text = response.body()) {
      return new Answer(
          response.statusCode(),
          new String(text.readNBytes(300), UTF_8).strip().replaceAll("\\s+", " "),
          Math.min(
              60_000,
              WebRequests.retryAfterMillis(response.headers(), System.currentTimeMillis())));
    }
  }

  /** What the user must change, or null if another attempt may succeed. */
  private static @Nullable String cure(Answer answer) {
    // Looked for first, since some releases of Prometheus answer these with 500.
    if (TOO_OLD.matcher(answer.text).find()) {
      return "they are too old for it. Set storage.tsdb.out_of_order_time_window in prometheus.yml"
          + " (Mimir: -ingester.out-of-order-time-window) to more than their age, or use --format openmetrics with promtool";
    }
    if (answer.text.contains("duplicate sample")) {
      return "it holds other values for these series and times; keep this replay apart with --label";
    }
    return switch (answer.status) {
      case 401, 403 -> "give valid credentials with --remote-write-header";
      case 404, 405 ->
          "check the URL's path (/api/v1/write; Mimir: /api/v1/push), and start Prometheus with --web.enable-remote-write-receiver";
      case 429 -> null;
      default -> answer.status >= 500 ? null : "check --remote-write and the receiver's limits";
    };
  }
}
