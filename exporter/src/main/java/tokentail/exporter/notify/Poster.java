package tokentail.exporter.notify;

import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import tokentail.events.WebRequests;

/** Posts messages to one receiver. */
public final class Poster {
  static final Duration PATIENCE = Duration.ofSeconds(10);

  /** Why a message was not taken. It holds nothing of the URL, and none of the receiver's text. */
  record Rejection(String reason, long retryAfterMillis) {}

  private final HttpClient http = WebRequests.client().build();
  private final Receiver receiver;
  private final String pageUrl;

  public Poster(Receiver receiver, String pageUrl) {
    this.receiver = receiver;
    this.pageUrl = pageUrl;
  }

  /** Sends a trial message, and returns why it was not taken, if it was not. */
  public Optional<String> sendTrial() throws InterruptedException {
    return Optional.ofNullable(post(Notification.trial())).map(Rejection::reason);
  }

  /** Returns null if the receiver has taken it. */
  @Nullable Rejection post(Notification message) throws InterruptedException {
    // The status decides. A receiver that has said 200 and is slow with its body has the message.
    CompletableFuture<HttpResponse<InputStream>> pending =
        http.sendAsync(
            receiver.format().request(receiver, message, pageUrl),
            HttpResponse.BodyHandlers.ofInputStream());
    try {
      HttpResponse<InputStream> answer = pending.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
      answer.body().close();
      int status = answer.statusCode();
      String cure =
          status < 500 && status != 429 && status != 408 ? ": check its URL and format" : "";
      return status / 100 == 2
          ? null
          : new Rejection(
              "it answers " + status + cure,
              WebRequests.retryAfterMillis(answer.headers(), System.currentTimeMillis()));
    } catch (TimeoutException e) {
      return new Rejection("it does not answer", 0);
    } catch (ExecutionException | IOException e) {
      return new Rejection(
          e.getCause() instanceof SSLException
              ? "TLS fails, or its certificate is not trusted"
              : "it cannot be reached",
          0);
    } finally {
      pending.cancel(true);
    }
  }
}
