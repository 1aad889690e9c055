package tokentail.ingest.probe;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A source's {@code probe}, such as <code>http://{node}:30000</code>. It is split into host, port
 * and path before captures are filled in, so a file's name cannot turn one part into another.
 */
public final class ProbeUrl {
  private static final Pattern CAPTURE = Pattern.compile("\\{([A-Za-z_]\\w*)}");
  private static final Pattern PARTS =
      Pattern.compile("(?i)(https?)://(\\[[^\\]]*]|[^:/]*)(?::([^/]+))?(/.*?)??/?");
  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,252}");
  private static final Pattern IPV6 = Pattern.compile("\\[[\\p{XDigit}.]*:[\\p{XDigit}:.]+]");
  private static final Pattern PORT = Pattern.compile("\\d{1,5}");
  private static final Pattern PATH = Pattern.compile("[\\w./~%-]*");

  private static final Pattern PAGE = Pattern.compile(PATH + "(?:\\?[\\w./~%=&:+-]*)?");

  private final boolean tls;
  private final String host;
  private final String port;
  private final String prefix;
  private final boolean page;
  private final Credentials credentials;

  /**
   * A {@code page} is a source's {@code metrics}. Its path is whole, and may have a query. Throws
   * {@link IllegalArgumentException}, with a message for the user, if the text is no such URL.
   */
  public ProbeUrl(String text, boolean page, Credentials credentials) {
    this.page = page;
    this.credentials = credentials;
    Matcher parts = PARTS.matcher(text);
    if (!parts.matches()) {
      throw wrong();
    }
    tls = parts.group(1).length() == "https".length();
    host = parts.group(2);
    port = Objects.requireNonNullElse(parts.group(3), tls ? "443" : "80");
    String path = Objects.requireNonNullElse(parts.group(4), "");
    prefix = !page ? path : path.isEmpty() ? "/metrics" : text.substring(parts.start(4));
    if (target(sample(host), sample(port), sample(prefix)) == null) {
      throw wrong();
    }
  }

  /** The text is not repeated, since it may hold a password. */
  private IllegalArgumentException wrong() {
    return new IllegalArgumentException(
        page
            ? "that is not the address of a metrics page: write it like http://gpu7:8000/metrics, and put any login in bearer-token-file"
            : "probe is not a server's address: write it like http://127.0.0.1:30000, with a port from 1"
                + " to 65535 and with no user, password or query");
  }

  private static String sample(String part) {
    return CAPTURE.matcher(part).replaceAll("1");
  }

  /** Null if a capture is not fit for the place where it stands. */
  public @Nullable ProbeTarget fill(Map<String, String> captures) {
    return target(fill(host, captures), fill(port, captures), fill(prefix, captures));
  }

  /** An unfit capture is left in its braces, which no part allows. */
  private static String fill(String part, Map<String, String> captures) {
    return CAPTURE
        .matcher(part)
        .replaceAll(
            capture -> {
              String value = captures.getOrDefault(capture.group(1), "");
              return NAME.matcher(value).matches() || IPV6.matcher(value).matches()
                  ? value
                  : capture.group();
            });
  }

  private @Nullable ProbeTarget target(String host, String port, String prefix) {
    int number = PORT.matcher(port).matches() ? Integer.parseInt(port) : 0;
    boolean fit =
        (NAME.matcher(host).matches() || IPV6.matcher(host).matches())
            && number >= 1
            && number <= 65_535
            && (page ? PAGE : PATH).matcher(prefix).matches();
    return fit
        ? new ProbeTarget(tls, host.toLowerCase(Locale.ROOT), number, prefix, credentials)
        : null;
  }
}
