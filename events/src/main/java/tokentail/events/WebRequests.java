package tokentail.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Base64;

/** What the clients of other people's HTTP servers share. */
public final class WebRequests {
  private WebRequests() {}

  public static boolean isHttp(URI url) {
    return url.getHost() != null
        && ("http".equals(url.getScheme()) || "https".equals(url.getScheme()));
  }

  /** It follows no redirect, so it asks only the addresses that it is given. */
  public static HttpClient.Builder client() {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .connectTimeout(Duration.ofSeconds(5));
  }

  /** A user and password in the URL are sent as basic authentication. */
  public static java.net.http.HttpRequest.Builder to(URI url) {
    var request = java.net.http.HttpRequest.newBuilder(url).header("User-Agent", "tokentail");
    return url.getUserInfo() == null
        ? request
        : request.header(
            "Authorization",
            "Basic " + Base64.getEncoder().encodeToString(url.getUserInfo().getBytes(UTF_8)));
  }

  /**
   * How long an answer asks its client to wait, in seconds or until a date. It is 0 if it does not
   * ask.
   */
  public static long retryAfterMillis(HttpHeaders headers, long nowMillis) {
    String value = headers.firstValue("Retry-After").orElse("0");
    try {
      return value.matches("\\d{1,9}")
          ? 1000 * Long.parseLong(value)
          : Math.max(
              0,
              DateTimeFormatter.RFC_1123_DATE_TIME.parse(value, Instant::from).toEpochMilli()
                  - nowMillis);
    } catch (DateTimeException e) {
      return 0;
    }
  }
}
