package tokentail.ingest.parse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.engine.ServerKey;
import tokentail.ingest.parse.engine.Verdict;
import tokentail.ingest.parse.engine.Writer;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Copied;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;
import tokentail.ingest.parse.text.LineTime.Trust;

/** Reads the lines in envelopes, each as a line of the server that its envelope names. */
final class EnvelopeReader {
  /** One shipper can pass on the records of another. */
  private static final int MOST_NESTED = 3;

  private static final int MOST_REMEMBERED = 1000;
  private static final int MOST_SPLIT = 64;

  private final RecordReader records;
  private final ParserSink sink;

  /** By server, the lines that a container runtime split and whose ends have yet to come. */
  private final Map<String, ContainerLog> split = new LinkedHashMap<>(0);

  /** By server, the folder of the first file that had its name. */
  private final Map<String, String> folders = new LinkedHashMap<>(0);

  private long fileId;
  private long offset;
  private long end;

  // Of the envelope that is open.
  private int depth;
  private String name = "";
  private String node = "";
  private @Nullable Writer writer;

  EnvelopeReader(RecordReader records, ParserSink sink, JsonNode state) {
    this.records = records;
    this.sink = sink;
    state.path("folders").properties().forEach(e -> folders.put(e.getKey(), e.getValue().asText()));
    state
        .path("split")
        .properties()
        .forEach(e -> split.put(e.getKey(), new ContainerLog(e.getValue())));
  }

  /** Says where the record in hand is. If it ends where it starts, it cannot be read again. */
  void span(long fileId, long offset, long end) {
    this.fileId = fileId;
    this.offset = offset;
    this.end = end;
  }

  boolean isOpen() {
    return depth > 0;
  }

  boolean mayOpen() {
    return depth < MOST_NESTED;
  }

  @Nullable Writer writer() {
    return writer;
  }

  /** The key of a line in the open envelope, whose own prefixes may have named these. */
  String key(String innerName, String innerNode) {
    String both = name.isEmpty() || innerName.isEmpty() ? name + innerName : name + "/" + innerName;
    return ServerKey.of(both, innerNode.isEmpty() ? node : innerNode);
  }

  /** Reads envelopes that stood behind a prefix with this key. */
  Verdict read(List<Envelope> found, String key) {
    String outerName = name;
    String outerNode = node;
    name = ServerKey.name(key);
    node = ServerKey.node(key);
    Verdict verdict = read(found);
    name = outerName;
    node = outerNode;
    return verdict;
  }

  Verdict read(List<Envelope> found) {
    LineTime time = records.out.time();
    Trust trust = time.trust();
    long millis = time.millis();
    Verdict verdict = Verdict.FOREIGN;
    for (Envelope envelope : found) {
      time.clear();
      time.offer(Trust.ENVELOPE, envelope.sender.timeMillis());
      time.offer(trust, millis);
      verdict = best(verdict, open(envelope, found.size() == 1));
    }
    return verdict;
  }

  private Verdict open(Envelope envelope, boolean alone) {
    String outerName = name;
    String outerNode = node;
    Writer outerWriter = writer;
    enter(envelope);
    records.servers.shipped(++depth > 0);
    Verdict verdict =
        envelope.line == null ? Verdict.FOREIGN : lines(envelope, envelope.line, alone);
    if (verdict == Verdict.RECORD
        && !envelope.folder.isEmpty()
        && folders.size() < MOST_REMEMBERED) {
      folders.putIfAbsent(ServerKey.of(envelope.sender.server(), node), envelope.folder);
    }
    if (envelope.sure || verdict != Verdict.FOREIGN) {
      sink.wrapper(envelope.tool);
    } else {
      name = outerName;
      node = outerNode;
    }
    if (verdict == Verdict.FOREIGN && (envelope.line == null || envelope.line.peek() != '{')) {
      // A shipper that parses a line of JSON puts its fields beside its own.
      verdict = records.record(key("", ""), envelope.fields);
      records.results.giveAll();
    }
    records.servers.shipped(--depth > 0);
    name = outerName;
    node = outerNode;
    writer = outerWriter;
    return verdict;
  }

  private void enter(Envelope envelope) {
    Sender sender = envelope.sender;
    node = sender.node().isEmpty() ? node : sender.node();
    name = sender.server().isEmpty() ? name : sender.server();
    writer = envelope.writer;
    if (!envelope.folder.isEmpty()) {
      String key = ServerKey.of(name, node);
      if (!folders.getOrDefault(key, envelope.folder).equals(envelope.folder)) {
        String path = envelope.folder.replace(ServerKey.SEPARATOR, ' ') + name;
        int from = Math.max(path.startsWith("/") ? 1 : 0, path.length() - Copied.LONGEST_TEXT);
        name = path.substring(from);
      }
    }
  }

  private Verdict lines(Envelope envelope, Line text, boolean alone) {
    LineTime time = records.out.time();
    Trust trust = time.trust();
    long millis = time.millis();
    Verdict verdict = Verdict.FOREIGN;
    for (int at = text.at(), stop; at < text.end() || at == text.at(); at = stop + 1) {
      stop = Bytes.indexOf(text.bytes(), at, text.end(), '\n');
      time.clear();
      time.offer(trust, millis);
      Line line = whole(piece(envelope, text.part(at, stop)), alone);
      Verdict found =
          line == null
              ? Verdict.NOISE
              : line.isEmpty() ? Verdict.FOREIGN : records.shipped(line, offset);
      if (found == Verdict.MALFORMED) {
        records.skipped(Skip.MALFORMED, offset); // The envelope is whole, so nothing is cut off.
        found = Verdict.NOISE;
      }
      verdict = best(verdict, found);
    }
    return verdict;
  }

  private ContainerLog.Piece piece(Envelope envelope, Line line) {
    ContainerLog.Piece piece = ContainerLog.unwrap(line, records.out.time());
    if (piece == null) {
      return new ContainerLog.Piece(
          line,
          envelope.fields.get(Envelopes.STREAM).line().startsWith("stderr"),
          envelope.partial,
          true);
    }
    sink.wrapper(piece.json() ? "Docker" : "CRI");
    return piece;
  }

  /** The line that the piece is or completes, or null. */
  private @Nullable Line whole(ContainerLog.Piece piece, boolean alone) {
    if (!piece.partial() && split.isEmpty()) {
      return piece.text();
    }
    String key = key("", "");
    if (split.size() >= MOST_SPLIT && piece.partial() && !split.containsKey(key)) {
      split.remove(split.keySet().iterator().next());
      records.skipped(Skip.LINE_TOO_LONG, offset);
    }
    ContainerLog pieces =
        split.computeIfAbsent(key, any -> new ContainerLog(MissingNode.getInstance()));
    Line line = piece.text();
    if (!pieces.standsAlone(piece)) {
      if (pieces.overflows(piece)) {
        records.skipped(Skip.LINE_TOO_LONG, offset);
      }
      // One of many lines in a record cannot be read again by itself.
      line = pieces.join(piece, new Span(fileId, offset, alone && depth == 1 ? end : offset));
    }
    if (pieces.isIdle()) {
      split.remove(key);
    }
    return line;
  }

  /** Takes back a fragment that {@link #held} listed. */
  void recall(Span span, byte[] bytes, ZoneId zone) {
    List<Envelope> found = Envelopes.open(bytes, 0, bytes.length, zone);
    Envelope envelope = found == null || found.size() != 1 ? null : found.get(0);
    if (envelope != null && envelope.line != null) {
      span(span.fileId(), span.from(), span.to());
      enter(envelope);
      depth++;
      Line text = envelope.line;
      whole(piece(envelope, text.part(0, Bytes.indexOf(text.bytes(), 0, text.end(), '\n'))), true);
      depth--;
      name = "";
      node = "";
      writer = null;
    }
  }

  List<Span> held() {
    return split.values().stream()
        .filter(ContainerLog::canBeReadAgain)
        .flatMap(pieces -> pieces.held().stream())
        .toList();
  }

  long memoryBytes() {
    return split.values().stream().mapToLong(ContainerLog::memoryBytes).sum();
  }

  List<Span> release() {
    List<Span> held = held();
    split.values().forEach(ContainerLog::release);
    return held;
  }

  void copyFrom(EnvelopeReader other) {
    other.split.forEach(
        (key, pieces) -> {
          ContainerLog copy = new ContainerLog(MissingNode.getInstance());
          copy.copyFrom(pieces);
          split.put(key, copy);
        });
  }

  void save(ObjectNode state) {
    folders.forEach((key, folder) -> state.withObjectProperty("folders").put(key, folder));
    split.forEach((key, pieces) -> pieces.save(state.withObjectProperty("split").putObject(key)));
  }

  private static Verdict best(Verdict one, Verdict other) {
    return other.compareTo(one) > 0 ? other : one;
  }
}
