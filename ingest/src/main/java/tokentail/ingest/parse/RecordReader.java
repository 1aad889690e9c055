package tokentail.ingest.parse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.engine.ServerKey;
import tokentail.ingest.parse.engine.Servers;
import tokentail.ingest.parse.engine.Verdict;
import tokentail.ingest.parse.engine.Writer;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonScanner;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.own.OwnReader;
import tokentail.ingest.parse.results.Formats;
import tokentail.ingest.parse.results.Results;
import tokentail.ingest.parse.results.Tables;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;
import tokentail.ingest.parse.text.LineTime.Trust;

/** Takes each line out of its wrappers, and offers it to the engines and the result formats. */
final class RecordReader {
  /**
   * An object's format is not known until it has been scanned, so this has every format's paths.
   */
  static final Schema SCHEMA =
      Schema.of(
          Stream.of(
                  Servers.jsonPaths().stream(), Formats.jsonPaths().stream(), Envelopes.jsonPaths())
              .flatMap(paths -> paths)
              .toList());

  private static final String TOO_DEEP = "[".repeat(JsonScanner.DEEPEST + 1);

  final Emitter out;
  final Servers servers;
  final ResultQueue results;
  final ContainerLog container;
  final Tables tables;
  final EnvelopeReader envelopes;

  /** {@link #SCHEMA}, and what the user's own formats read. */
  final Schema schema;

  private final OwnReader own;
  private final ParserSettings settings;
  private final ParserSink sink;
  private final Prefixes prefixes;

  /** The machine that the last syslog line named. A message's later lines name none. */
  private String syslogNode;

  /**
   * Where the bytes in hand can be read again, if that is not where the framer takes them to be.
   */
  private @Nullable Span origin;

  private long read;
  private long recognised;

  RecordReader(ParserSettings settings, ParserSink sink, JsonNode state) {
    this.settings = settings;
    this.sink = sink;
    out = new Emitter(settings, sink, state);
    servers = new Servers(out, state.path("servers"));
    servers.restoreUnits(state);
    results = new ResultQueue(out, settings, state);
    schema = settings.formats().addTo(SCHEMA);
    own = new OwnReader(settings.formats(), out, settings.bareUnitSeconds(), results::give);
    container = new ContainerLog(state);
    prefixes = new Prefixes(out, sink::wrapper);
    envelopes = new EnvelopeReader(this, sink, state);
    syslogNode = state.path("node").asText();
    tables = new Tables(state, results.formats, this::give, out::advise);
  }

  /** Reads a line that starts at this offset of this file. */
  Verdict line(Line line, long fileId, long offset) {
    if (isOnlyPunctuation(line)) {
      return Verdict.FOREIGN;
    }
    out.begin(offset);
    int length = line.end() - line.at();
    Span span = origin != null ? origin : new Span(fileId, offset, offset + length);
    envelopes.span(offset, span);
    List<Envelope> framed =
        tables.inCell() ? null : Envelopes.framed(line, out.time().dates(), schema);
    if (framed != null) {
      return count(envelopes.read(framed));
    }
    ContainerLog.Piece piece = ContainerLog.unwrap(line, out.time());
    if (piece != null) {
      sink.wrapper(piece.json() ? "Docker" : "CRI");
    }
    boolean cut = line.mayBeCut() && Json.parse(line, SCHEMA) == null;
    Line text = piece == null ? line : piece.text();
    if (piece != null && !container.standsAlone(piece)) {
      Optional.ofNullable(container.refuse(piece)).ifPresent(reason -> skipped(reason, offset));
      text = container.join(piece, span);
    }
    Verdict verdict = text == null ? Verdict.NOISE : text(text, offset);
    if (verdict == Verdict.MALFORMED) {
      skipped(cut ? Skip.CUT_OFF : Skip.MALFORMED, offset);
    }
    return count(verdict);
  }

  /** Reads a JSON object that stands by itself. */
  void value(Json document, long fileId, long offset, long end) {
    out.begin(offset);
    envelopes.span(offset, origin != null ? origin : new Span(fileId, offset, end));
    count(json("", document));
  }

  /** Reads a line that was in an envelope. */
  Verdict shipped(Line raw, long offset) {
    boolean plain = Bytes.plain(raw.bytes(), raw.at(), raw.end());
    return withoutPrefix(plain ? raw : TerminalMarkup.clean(raw), plain, offset, false);
  }

  /**
   * Says what a line that has no newline yet would be. It is tried on a copy of this reader, so
   * that half a line leaves no trace, and is read properly when the rest comes.
   */
  Verdict trial(Line line) {
    RecordReader copy = new RecordReader(settings, ParserSink.NONE, save());
    copy.container.copyFrom(container);
    copy.envelopes.split.copyFrom(envelopes.split);
    return copy.line(line, 0, 0);
  }

  /**
   * The first stamp in these bytes that an engine reads, or {@link Dates#NONE}. It leaves no trace.
   */
  long firstStamp(byte[] bytes, int from, int to, ReadTime time) {
    RecordReader copy = new RecordReader(settings, ParserSink.NONE, MissingNode.getInstance());
    copy.out.reading(time);
    for (int at = from, end; at < to && copy.out.time().previous() == Dates.NONE; at = end + 1) {
      end = Bytes.lineEnd(bytes, at, to);
      copy.line(new Line(bytes, at, end, end == to), 0, 0);
    }
    return copy.out.time().previous();
  }

  /** Whether the line starts with a prefix such as {@code llm-1 | }, which a CR does not end. */
  boolean isWrapped(Line start) {
    if (start.startsWith(ContainerLog.DOCKER_START)) {
      return false;
    }
    Line line = TerminalMarkup.clean(start);
    int at = line.at();
    prefixes.strip(line);
    return line.at() > at;
  }

  void comesFrom(@Nullable Span record) {
    origin = record;
  }

  /** Reads a record again on a copy of this reader, and takes one piece from it. */
  void recall(Span span, byte[] bytes) {
    ContainerLog.Piece piece =
        ContainerLog.unwrap(new Line(bytes, 0, bytes.length, false), out.time());
    if (piece != null && piece.partial()) {
      container.recall(piece, span);
      return;
    }
    RecordReader copy = new RecordReader(settings, ParserSink.NONE, save().without("split"));
    copy.envelopes.findPieces(
        (found, at) -> {
          if (at.envelope() == span.envelope() && at.piece() == span.piece()) {
            envelopes.split.recall(found, span);
          }
        });
    List<Envelope> found = Envelopes.open(bytes, 0, bytes.length, settings.zone(), schema);
    if (found == null) {
      copy.line(new Line(bytes, 0, bytes.length, false), 0, 0);
    } else {
      copy.envelopes.read(found);
    }
  }

  /** The fragments that wait for the ends of their lines. */
  List<Span> held() {
    List<Span> held = container.held();
    held.addAll(envelopes.split.held());
    return held;
  }

  void skipped(Skip reason, long offset) {
    sink.skipped(reason, offset);
  }

  /** Counts a record that was not read. */
  void dropped(Skip reason, long offset) {
    count(Verdict.FOREIGN);
    skipped(reason, offset);
  }

  Verdict count(Verdict verdict) {
    read++;
    recognised += verdict == Verdict.RECORD || verdict == Verdict.PART ? 1 : 0;
    return verdict;
  }

  void reportCounts() {
    if (read > 0) {
      sink.lines(read, recognised);
      if (!servers.isEmpty()) {
        sink.engineKnown(servers.engineWithNoEvents());
      }
      if (sink.explains()) {
        servers.describe(
            (key, engine) ->
                sink.server(settings.serverName(ServerKey.name(key)), out.node(key), engine));
      }
    }
    read = 0;
    recognised = 0;
  }

  ObjectNode save() {
    ObjectNode state = JsonNodeFactory.instance.objectNode();
    out.time().save(state);
    if (!servers.isEmpty()) {
      servers.save(state.putArray("servers"));
    }
    servers.saveUnits(state);
    results.save(state);
    container.save(state);
    envelopes.save(state);
    if (!syslogNode.isEmpty()) {
      state.put("node", syslogNode);
    }
    tables.save(state);
    return state;
  }

  /**
   * Reads a line's text. A progress bar and a message can share a line, parted by a CR, so each
   * part is read by itself, with the prefix and the time of the whole line.
   */
  private Verdict text(Line raw, long offset) {
    boolean plain = Bytes.plain(raw.bytes(), raw.at(), raw.end());
    Line line = plain ? raw : TerminalMarkup.clean(raw);
    boolean offered = tables.takesWholeLines() && (tables.inCell() || servers.isEmpty());
    Verdict asRow = offered ? tables.read("", line, offset, true, false) : Verdict.FOREIGN;
    if (asRow == Verdict.RECORD || asRow == Verdict.PART) {
      return asRow;
    }
    Verdict verdict = withoutPrefix(line, plain, offset, offered);
    return verdict == Verdict.FOREIGN ? asRow : verdict;
  }

  /** If {@code offered}, the tables have had the line already. */
  private Verdict withoutPrefix(Line line, boolean plain, long offset, boolean offered) {
    line.trimEnd();
    prefixes.syslog.forgetWriter();
    int start = line.at();
    String prefix = key(prefixes.strip(line));
    boolean whole = line.at() == start && !envelopes.isOpen();
    Verdict asOwn =
        line.startsWith("{\"") || tables.inCell() ? Verdict.FOREIGN : own.read(prefix, line, start);
    if (asOwn != Verdict.FOREIGN) {
      return asOwn;
    }
    if (plain) {
      return message(prefix, line, offset, whole, offered);
    }
    LineTime time = out.time();
    Trust trust = time.trust();
    long millis = time.millis();
    Verdict verdict = Verdict.FOREIGN;
    for (int at = line.at(), end; at < line.end(); at = end + 1) {
      end = Bytes.lineEnd(line.bytes(), at, line.end());
      Line part = line.part(at, end);
      part.trimEnd();
      time.clear();
      String inner = at == line.at() ? "" : prefixes.strip(part);
      time.offer(trust, millis);
      Verdict found = message(inner.isEmpty() ? prefix : key(inner), part, offset, whole, offered);
      verdict = verdict.or(found);
    }
    return verdict;
  }

  /** The key of the server whose line had a prefix with this name, which may be empty. */
  private String key(String name) {
    String node = prefixes.syslog.node();
    if (envelopes.isOpen()) {
      return envelopes.key(name, node);
    }
    if (!node.isEmpty()) {
      if (syslogNode.isEmpty()) {
        servers.locate(node);
      }
      syslogNode = node;
    }
    return ServerKey.of(name, syslogNode);
  }

  private Verdict message(String prefix, Line line, long offset, boolean whole, boolean offered) {
    if (line.startsWith("{\"") && !tables.inCell()) {
      Json document = Json.parse(line, schema);
      return document == null ? Verdict.MALFORMED : wholeJson(prefix, document);
    }
    Verdict asTable =
        offered ? Verdict.FOREIGN : tables.read(prefix, line, offset, whole, !servers.isEmpty());
    if (asTable == Verdict.RECORD || asTable == Verdict.PART) {
      return asTable;
    }
    int start = line.at();
    Writer writer =
        prefixes.syslog.writer() == null ? envelopes.writer() : prefixes.syslog.writer();
    Verdict verdict = servers.read(prefix, writer, line);
    if (verdict == Verdict.FOREIGN && TerminalMarkup.skipProgressBar(line)) {
      verdict = servers.read(prefix, writer, line);
    }
    if (verdict.compareTo(Verdict.NOISE) <= 0 && sink.explains()) {
      line.moveTo(start);
      nearMiss(NearMisses.of(line));
    }
    if (verdict != Verdict.FOREIGN) {
      out.time().remember();
      return verdict;
    }
    if (servers.isEmpty()) {
      explain(line, offset);
    }
    return asTable;
  }

  private Verdict give(String prefix, long offset, @Nullable Results found) {
    return out.at(offset, () -> results.start(prefix, found)) ? Verdict.RECORD : Verdict.MALFORMED;
  }

  /** Says what is wrong with a line of a file that shows no sign of being a server's log. */
  private void explain(Line line, long offset) {
    if (line.startsWith(TOO_DEEP)) {
      skipped(Skip.TOO_DEEP, offset);
    } else if (offset == 0 && line.peek() >= 0xFE && line.peek() + line.peek(1) == 0xFE + 0xFF) {
      out.advise("this looks like UTF-16: save it as UTF-8");
    }
  }

  /**
   * Reads an object behind a prefix. A checkpoint cannot point into a line, so all its events go
   * now.
   */
  private Verdict wholeJson(String prefix, Json document) {
    Verdict verdict = json(prefix, document);
    results.giveAll();
    return verdict;
  }

  private Verdict json(String prefix, Json document) {
    List<Envelope> found = envelopes.mayOpen() ? Envelopes.in(document, out.time().dates()) : null;
    return found == null ? record(prefix, document) : envelopes.read(found, prefix);
  }

  /** Reads an object that is not an envelope. */
  Verdict record(String prefix, Json document) {
    Verdict verdict = own.read(prefix, document);
    verdict = verdict == Verdict.FOREIGN ? servers.read(prefix, document) : verdict;
    if (verdict != Verdict.FOREIGN) {
      out.time().remember();
      return verdict;
    }
    if (results.start(prefix, document)) {
      return Verdict.RECORD;
    }
    if (sink.explains()) {
      nearMiss(NearMisses.of(document));
    }
    return Verdict.FOREIGN;
  }

  private void nearMiss(@Nullable String reason) {
    if (reason != null) {
      sink.nearMiss(reason, out.offset());
    }
  }

  /** Whether the line is blank, or only what stands between the objects of an array. */
  static boolean isOnlyPunctuation(Line line) {
    int length = line.end() - line.at();
    for (int i = 0; i < length; i++) {
      int b = line.peek(i);
      if (b > ' ' && ((b != '[' && b != ']' && b != ',') || length > JsonScanner.DEEPEST)) {
        return false;
      }
    }
    return true;
  }
}
