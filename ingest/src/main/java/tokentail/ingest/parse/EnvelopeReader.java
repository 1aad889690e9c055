package tokentail.ingest.parse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.engine.ServerKey;
import tokentail.ingest.parse.engine.Verdict;
import tokentail.ingest.parse.engine.Writer;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Checked;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;
import tokentail.ingest.parse.text.LineTime.Trust;

/** Reads the lines in envelopes, each as a line of the server that its envelope names. */
final class EnvelopeReader {
  /** One shipper can pass on the records of another. */
  private static final int MOST_NESTED = 3;

  private static final int MOST_REMEMBERED = 1000;

  private final RecordReader records;
  private final ParserSink sink;

  final SplitLines split;

  /** By server, the folder of the first file that had its name. */
  private final Map<String, String> folders = new LinkedHashMap<>(0);

  /** If set, it gets each piece of a split line in place of {@link #split}. */
  private @Nullable BiConsumer<SplitLines.Keyed, Span> pieceFinder;

  // Of the record in hand.
  private long offset;
  private long fileId;
  private long from;
  private long to;
  private int envelopeIndex;
  private int pieceIndex;

  // Of the envelope that is open.
  private int depth;
  private String name = "";
  private String node = "";
  private @Nullable Writer writer;

  EnvelopeReader(RecordReader records, ParserSink sink, JsonNode state) {
    this.records = records;
    this.sink = sink;
    state.path("folders").properties().forEach(e -> folders.put(e.getKey(), e.getValue().asText()));
    split = new SplitLines(state, reason -> records.skipped(reason, offset));
  }

  /** Says which offset the events of the record in hand get, and where it can be read again. */
  void span(long offset, Span record) {
    this.offset = offset;
    fileId = record.fileId();
    from = record.from();
    to = record.to();
    envelopeIndex = record.envelope();
    pieceIndex = 0;
  }

  void findPieces(BiConsumer<SplitLines.Keyed, Span> finder) {
    pieceFinder = finder;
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
      verdict = verdict.or(open(envelope));
      if (depth == 0) {
        envelopeIndex++;
        pieceIndex = 0;
      }
    }
    return verdict;
  }

  private Verdict open(Envelope envelope) {
    String outerName = name;
    String outerNode = node;
    Writer outerWriter = writer;
    enter(envelope);
    records.servers.shipped(++depth > 0);
    Verdict verdict =
        envelope.line == null ? withoutLine(envelope) : lines(envelope, envelope.line);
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
        int start = Math.max(path.startsWith("/") ? 1 : 0, path.length() - Checked.LONGEST_TEXT);
        name = path.substring(start);
      }
    }
  }

  /** Without {@code --all}, journalctl leaves out the text of long pieces, but not of the last. */
  private Verdict withoutLine(Envelope envelope) {
    if (envelope.partial || !split.isEmpty()) {
      split.dropLineOf(keyed(envelope, piece(envelope, Line.of(""))));
    }
    if (envelope.partial) {
      records.out.advise("long lines lack their text, and are not read: give journalctl --all");
    }
    return Verdict.FOREIGN;
  }

  private Verdict lines(Envelope envelope, Line text) {
    LineTime time = records.out.time();
    Trust trust = time.trust();
    long millis = time.millis();
    Verdict verdict = Verdict.FOREIGN;
    for (int at = text.at(), stop; at < text.end() || at == text.at(); at = stop + 1) {
      stop = Bytes.indexOf(text.bytes(), at, text.end(), '\n');
      time.clear();
      time.offer(trust, millis);
      Line line = whole(envelope, piece(envelope, text.part(at, stop)));
      Verdict found =
          line == null
              ? Verdict.NOISE
              : line.isEmpty() ? Verdict.FOREIGN : records.shipped(line, offset);
      if (found == Verdict.MALFORMED) {
        records.skipped(Skip.MALFORMED, offset); // The envelope is whole, so nothing is cut off.
        found = Verdict.NOISE;
      }
      verdict = verdict.or(found);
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
  private @Nullable Line whole(Envelope envelope, ContainerLog.Piece piece) {
    if (!piece.partial() && split.isEmpty()) {
      return piece.text();
    }
    Span span = new Span(fileId, from, to, envelopeIndex, piece.partial() ? pieceIndex++ : 0);
    if (pieceFinder == null) {
      return split.join(keyed(envelope, piece), span);
    }
    if (piece.partial()) {
      pieceFinder.accept(keyed(envelope, piece), span);
    }
    return piece.partial() ? null : piece.text();
  }

  private SplitLines.Keyed keyed(Envelope envelope, ContainerLog.Piece piece) {
    return new SplitLines.Keyed(
        envelope.pipe.isEmpty() ? key("", "") : key("", "") + " " + envelope.pipe, piece);
  }

  void save(ObjectNode state) {
    folders.forEach((key, folder) -> state.withObjectProperty("folders").put(key, folder));
    split.save(state);
  }
}
