package tokentail.ingest.parse.own;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.EventType;

/**
 * What the user wrote of one format.
 *
 * @param pattern given if and only if the syntax is {@link Syntax#PATTERN}
 * @param event null if the fields are to tell
 * @param when all must hold for a line to be read
 * @param failed any makes a request a failed one
 * @param labels the key of each label, by its name
 * @param every the period of the timer on which the server prints its decode batches
 * @param judgeSpeed whether all requests for a model go to one server, so that their speeds compare
 */
public record FormatSpec(
    Syntax syntax,
    @Nullable String pattern,
    @Nullable EventType event,
    List<FieldMapping> fields,
    List<Condition> when,
    List<Condition> failed,
    Map<String, String> labels,
    @Nullable String engine,
    @Nullable Duration every,
    boolean judgeSpeed) {

  /** How the records are written. */
  public enum Syntax {
    JSON,
    LOGFMT,
    PATTERN
  }
}
