package tokentail.ingest.parse;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.text.Line;

/** Joins the lines that were split before a shipper put them in envelopes. */
final class SplitLines {
  private static final int MOST_OPEN = 64;

  /** A piece, and the key of its writer. */
  record Keyed(String key, ContainerLog.Piece piece) {}

  /** By writer, the lines whose ends have yet to come. */
  private final Map<String, ContainerLog> open = new LinkedHashMap<>(0);

  private final Consumer<Skip> skipped;

  SplitLines(JsonNode state, Consumer<Skip> skipped) {
    this.skipped = skipped;
    state
        .path("split")
        .properties()
        .forEach(e -> open.put(e.getKey(), new ContainerLog(e.getValue())));
  }

  boolean isEmpty() {
    return open.isEmpty();
  }

  /** The line that the piece is or completes, or null. */
  @Nullable Line join(Keyed keyed, Span span) {
    ContainerLog.Piece piece = keyed.piece();
    ContainerLog pieces = of(keyed);
    Line line = piece.text();
    if (!pieces.standsAlone(piece)) {
      Optional.ofNullable(pieces.refuse(piece)).ifPresent(skipped);
      line = pieces.join(piece, span);
    }
    forgetIfIdle(keyed, pieces);
    return line;
  }

  /** Drops the line of a piece whose text is not in the log. */
  void dropLineOf(Keyed keyed) {
    ContainerLog pieces = of(keyed);
    pieces.dropLineOf(keyed.piece());
    forgetIfIdle(keyed, pieces);
  }

  void recall(Keyed keyed, Span span) {
    of(keyed).recall(keyed.piece(), span);
  }

  private ContainerLog of(Keyed keyed) {
    if (open.size() >= MOST_OPEN && keyed.piece().partial() && !open.containsKey(keyed.key())) {
      open.remove(open.keySet().iterator().next());
      skipped.accept(Skip.CUT_OFF);
    }
    return open.computeIfAbsent(keyed.key(), any -> new ContainerLog(MissingNode.getInstance()));
  }

  private void forgetIfIdle(Keyed keyed, ContainerLog pieces) {
    if (pieces.isIdle()) {
      open.remove(keyed.key());
    }
  }

  List<Span> held() {
    return open.values().stream().flatMap(pieces -> pieces.held().stream()).toList();
  }

  long memoryBytes() {
    return open.values().stream().mapToLong(ContainerLog::memoryBytes).sum();
  }

  /** Drops the pieces, and returns where they can be read again. */
  List<Span> release() {
    List<Span> held = held();
    open.values().forEach(ContainerLog::release);
    return held;
  }

  void copyFrom(SplitLines other) {
    other.open.forEach((key, pieces) -> requireNonNull(open.get(key)).copyFrom(pieces));
  }

  void save(ObjectNode state) {
    open.forEach((key, pieces) -> pieces.save(state.withObjectProperty("split").putObject(key)));
  }
}
