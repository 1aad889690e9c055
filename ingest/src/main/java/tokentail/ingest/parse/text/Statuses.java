package tokentail.ingest.parse.text;

import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells whether a request's status, an HTTP code or a word, is that of a failure. */
public final class Statuses {
  private static final Set<String> FAILURES =
      Set.of(
          "error",
          "err",
          "errored",
          "fail",
          "failed",
          "failure",
          "fatal",
          "exception",
          "timeout",
          "timed_out",
          "status_code_error");

  private Statuses() {}

  /** The code may be followed by its phrase, as in {@code 502 Bad Gateway}. */
  public static boolean isFailure(@Nullable String status) {
    if (status == null) {
      return false;
    }
    long code = Line.of(status).integer();
    return (code >= 400 && code < 600) || FAILURES.contains(status.toLowerCase(Locale.ROOT));
  }

  /** Whether it is a 4xx code, which puts a failure down to the client. */
  public static boolean isClientError(@Nullable String status) {
    return status != null && Line.of(status).integer() / 100 == 4;
  }
}
