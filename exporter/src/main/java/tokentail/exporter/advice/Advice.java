package tokentail.exporter.advice;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One thing worth changing on a server.
 *
 * @param evidence the figures of the summary, by name. {@code try} is the value that the change
 *     names
 * @param change the engine's flag with a value to try, or what else to do
 * @param busyShare of its busy time, or else of its requests, that this covers
 * @param gain what the change is likely to bring, where the log supports a figure
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Advice(
    AdviceKind kind,
    String summary,
    Map<String, Double> evidence,
    String change,
    double busyShare,
    @Nullable String gain) {
  public Advice {
    evidence = Collections.unmodifiableMap(new TreeMap<>(evidence));
    busyShare = Math.round(1000 * Math.min(1, busyShare)) / 1000.0;
  }

  /** Ranks pieces of advice. */
  double worth() {
    return kind.weight() * (0.1 + busyShare);
  }
}
