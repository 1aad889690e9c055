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
    return method.equals("POST") && INFERENCE.stream().anyMatch(path::endsWith);
  }

  @Override
  public EventType type() {
    return EventType.HTTP_REQUEST;
  }
}
