package tokentail.events;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An access log line. The path has no query. */
public record HttpRequest(String method, String path, int status, @Nullable Double durationSeconds)
    implements Body {

  private static final List<String> INFERENCE =
      List.of(
          "/completions",
          "/completion",
          "/generate",
          "/chat",
          "/responses",
          "/messages",
          "/embeddings",
          "/embed");

  /** Whether it asks the model for work, as opposed to a health check or a list of models. */
  public boolean isInference() {
    if (method.equals("POST")) {
      for (String ending : INFERENCE) {
        if (path.endsWith(ending)) {
          return true;
        }
      }
    }
    return false;
  }

  public static HttpRequest of(FieldSource in) {
    return new HttpRequest(
        FieldSource.required(Field.METHOD, in.text(Field.METHOD)),
        FieldSource.required(Field.PATH, in.text(Field.PATH)),
        FieldSource.required(Field.STATUS, in.count(Field.STATUS)).intValue(),
        in.number(Field.DURATION_SECONDS));
  }

  @Override
  public void writeTo(FieldSink out) {
    out.text(Field.METHOD, method);
    out.text(Field.PATH, path);
    out.count(Field.STATUS, (long) status);
    out.number(Field.DURATION_SECONDS, durationSeconds);
  }

  @Override
  public EventType type() {
    return EventType.HTTP_REQUEST;
  }
}
