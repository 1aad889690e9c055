package tokentail.ingest.source;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tokentail.events.Observation;

/** Several kinds of source behind one agent, whose events share its transactions. */
public final class CompositeSource implements LogSource {
  private final List<LogSource> parts;

  private CompositeSource(List<LogSource> parts) {
    this.parts = List.copyOf(parts);
  }

  /** A single source is returned as it is. No two parts may store the same {@link StoredFormat}. */
  public static LogSource of(List<LogSource> parts) {
    return parts.size() == 1 ? parts.get(0) : new CompositeSource(parts);
  }

  @Override
  public List<JsonNode> claim() {
    return parts.stream().flatMap(part -> part.claim().stream()).toList();
  }

  @Override
  public Set<String> sharedWith(List<JsonNode> otherClaim) {
    return parts.stream()
        .flatMap(part -> part.sharedWith(otherClaim).stream())
        .collect(Collectors.toSet());
  }

  @Override
  public SourceReader open(StoredPositions stored, Set<String> taken, Consumer<Observation> sink) {
    CompositeReader reader = new CompositeReader();
    try {
      parts.forEach(part -> reader.add(noting -> part.open(stored, taken, noting), sink));
    } catch (RuntimeException e) {
      reader.close();
      throw e;
    }
    return reader;
  }

  @Override
  public String total() {
    return parts.stream().map(LogSource::total).collect(Collectors.joining(", and "));
  }

  @Override
  public boolean isIncomplete() {
    return parts.stream().anyMatch(LogSource::isIncomplete);
  }
}
