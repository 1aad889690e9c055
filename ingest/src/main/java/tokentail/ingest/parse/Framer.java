package tokentail.ingest.parse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.engine.Verdict;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonScanner;
import tokentail.ingest.parse.stored.StoredNames;
import tokentail.ingest.parse.text.Buffer;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Line;

/**
 * Cuts a file's bytes into text lines and JSON objects. The records are the same however the bytes
 * are cut into reads. Finding a record's end needs nothing from before its start, so after a
 * restart it is enough to read again from there.
 */
final class Framer {
  static final int LONGEST_LINE = 16 * 1024 * 1024;
  private static final long LARGEST_DOCUMENT = 512 * 1024 * 1024;

  /** How far into a line an object may start, or a broken object may turn out to be a log line. */
  private static final int LOOKAHEAD = 200;

  /** What may stand before an object: array syntax, a page's list number, a BOM, no-break space. */
  private static final boolean[] LEAD =
      Bytes.table("[ \\t\\[\\],.0-9\\x1E\\xC2\\xA0" + Line.BYTE_ORDER_MARK + "]");

  private static final Pattern TIME_LEAD = Pattern.compile("\\[\\[?\\d{10}[\\d.]*, *");

  private enum Mode {
    /** Before a line, or after an object. */
    START,
    /** In what may be the start of a Docker record, which is read as a line. */
    BRACE,
    LINE,
    /**
     * In a line such as {@code llm-1 | 50%\rDecode batch}, whose prefix also holds after the CR.
     */
    WRAPPED_LINE,
    OBJECT,
    /** Dropping the rest of a line. */
    DROP,
    /** The file went still with no newline after a whole record, which was read. Drops any rest. */
    DROP_LATE,
    /** Dropping the rest of a document, as far as its lines are indented. */
    DROP_DOCUMENT,
    /** At the start of a line, which belongs to the dropped document if it is indented. */
    DROP_IF_INDENTED,
    /** Dropping the whole file. */
    DROP_FILE
  }

  /** Only these are stored. In any other mode, a restart reads the record again from its start. */
  private static final StoredNames<Mode> DROPPING_MODES =
      new StoredNames<>(
          Map.of(
              Mode.DROP,
              "DROP",
              Mode.DROP_LATE,
              "DROP_LATE",
              Mode.DROP_DOCUMENT,
              "DROP_DOCUMENT",
              Mode.DROP_IF_INDENTED,
              "DROP_IF_INDENTED",
              Mode.DROP_FILE,
              "DROP_FILE"));

  private final RecordReader records;
  private final Buffer pending = new Buffer();
  private Mode mode;
  private long fileId;
  private @Nullable JsonScanner scanner;

  /** The memory of the last whole document, which stays in use while it has events to give. */
  private long documentBytes;

  /** The offsets of the next byte, of the current record, and of an object's current line. */
  private long position;

  private long start;
  private long lineStart;

  Framer(RecordReader records, JsonNode state) {
    this.records = records;
    fileId = state.path("file").asLong();
    Mode stored = DROPPING_MODES.read(state.path("mode"), records.out::advise);
    // Even an unknown mode says that the offset is inside a line, whose rest may be a prompt.
    mode = stored != null ? stored : state.has("mode") ? Mode.DROP : Mode.START;
  }

  void open(long id, long offset) {
    if (offset == 0 && id != fileId) {
      reset(Mode.START);
      records.results.newFile();
      records.tables.newFile();
    } else if (offset != position) {
      reset(isDropping() ? mode : Mode.START);
      records.results.suspend();
    } else {
      fileId = id;
      return;
    }
    fileId = id;
    position = offset;
    start = offset;
  }

  int feed(byte[] bytes, int from, int to) {
    if (position == 0 && OtlpProtobuf.startsFile(bytes, from, to)) {
      records.out.advise(
          "this is OpenTelemetry's protobuf, which is read only from a Kafka topic: give the collector's file exporter `format: json`");
      mode = Mode.DROP_FILE;
    }
    int at = from;
    while (at < to && !records.results.backlogged()) {
      int next =
          switch (mode) {
            case START -> lead(bytes, at, to);
            case BRACE -> brace(bytes, at);
            case LINE, WRAPPED_LINE -> line(bytes, at, to);
            case OBJECT -> object(bytes, at, to);
            case DROP, DROP_LATE, DROP_DOCUMENT, DROP_IF_INDENTED -> drop(bytes, at, to);
            case DROP_FILE -> to;
          };
      position += next - at;
      at = next;
    }
    return at - from;
  }

  long resumeAt() {
    boolean inRecord = pending.size() > 0 || mode == Mode.OBJECT || records.results.backlogged();
    return inRecord ? start : position;
  }

  long memoryBytes() {
    return pending.bytes().length
        + (scanner != null ? scanner.memoryBytes() : 0)
        + (records.results.backlogged() ? documentBytes : 0);
  }

  /** Goes back to the start of the unfinished record. */
  void release() {
    open(fileId, resumeAt());
  }

  long position() {
    return position;
  }

  /** Whether the last line, which has no end, is a whole JSON object. */
  boolean endsInWholeJson() {
    return mode != Mode.OBJECT && Json.parse(unfinished(), RecordReader.SCHEMA) != null;
  }

  boolean midRecord() {
    return mode == Mode.OBJECT || !RecordReader.isOnlyPunctuation(unfinished());
  }

  /** Reads the last line though it has no end, if it is a whole record. Else says what it is. */
  Verdict settle() {
    if (mode != Mode.LINE && mode != Mode.WRAPPED_LINE) {
      return mode == Mode.OBJECT && scanner != null && scanner.sawKey()
          ? Verdict.MALFORMED
          : Verdict.FOREIGN;
    }
    Verdict verdict = records.trial(unfinished());
    if (verdict == Verdict.RECORD) {
      records.line(unfinished(), fileId, start);
      reset(Mode.DROP_LATE);
    }
    return verdict;
  }

  void endOfFile() {
    if (mode != Mode.OBJECT) {
      records.line(unfinished(), fileId, start);
    } else if (settle() == Verdict.MALFORMED && records.servers.gaveEvents()) {
      // Only a server's log has lost a record here. A benchmark that rewrites its result file
      // leaves half a document behind, and writes all of it again in the next version.
      records.dropped(Skip.CUT_OFF, start);
    }
    reset(Mode.START);
  }

  void save(ObjectNode state) {
    state.put("file", fileId);
    if (isDropping()) {
      state.put("mode", DROPPING_MODES.of(mode));
    }
  }

  private int lead(byte[] bytes, int from, int to) {
    if (pending.size() == 0) {
      if (bytes[from] == 0) {
        records.out.begin(position);
        records.servers.hole(position == 0);
        return Bytes.skipZeros(bytes, from, to);
      }
      start = position;
    }
    int limit = Math.min(to, from + LOOKAHEAD - pending.size());
    int at = from;
    while (at < limit && LEAD[bytes[at] & 0xff]) {
      at++;
    }
    if (at == to) {
      pending.append(bytes, from, to);
      return to;
    }
    if (bytes[at] != '{' || records.tables.inCell() || followsTime(bytes, from, at)) {
      mode = Mode.LINE;
      return from;
    }
    pending.clear();
    start = position + at - from;
    int matched = dockerBytes(bytes, at, to);
    if (matched == ContainerLog.DOCKER_START.length()) {
      mode = Mode.LINE;
    } else if (at + matched == to) {
      mode = Mode.BRACE;
    } else {
      mode = Mode.OBJECT;
      scanner = new JsonScanner(records.schema);
      lineStart = start;
    }
    return at;
  }

  /** Whether the lead is like {@code [1773886570.5, }, which is a part of Fluent Bit's record. */
  private boolean followsTime(byte[] bytes, int from, int to) {
    return pending.size() + to - from > 10
        && TIME_LEAD
            .matcher(
                new String(pending.bytes(), 0, pending.size(), StandardCharsets.ISO_8859_1)
                    + new String(bytes, from, to - from, StandardCharsets.ISO_8859_1))
            .matches();
  }

  private int brace(byte[] bytes, int at) {
    String docker = ContainerLog.DOCKER_START;
    int size = pending.size();
    if (bytes[at] == docker.charAt(size)) {
      pending.append(bytes, at, at + 1);
      mode = size + 1 == docker.length() ? Mode.LINE : mode;
      return at + 1;
    }
    byte[] seen = pending.bytes();
    reset(Mode.OBJECT);
    scanner = new JsonScanner(records.schema);
    scanner.scan(seen, 0, size);
    lineStart = start;
    return at;
  }

  private int line(byte[] bytes, int from, int to) {
    int end = Bytes.lineEnd(bytes, from, to);
    if (end - from > LONGEST_LINE - pending.size()) {
      records.dropped(Skip.LINE_TOO_LONG, start);
      reset(Mode.DROP);
      return end;
    }
    boolean buffered = end == to || pending.size() > 0 || bytes[end] == '\r';
    if (buffered) {
      pending.append(bytes, from, end);
    }
    if (end == to) {
      return to;
    }
    if (bytes[end] == '\r'
        && pending.size() < LONGEST_LINE
        && (mode == Mode.WRAPPED_LINE || records.isWrapped(unfinished()))) {
      pending.append(bytes, end, end + 1);
      mode = Mode.WRAPPED_LINE;
      return end + 1;
    }
    boolean cut = bytes[end] == 0; // NULs are a hole, left by truncation or a power cut.
    Line line =
        buffered
            ? new Line(pending.bytes(), 0, pending.size(), cut)
            : new Line(bytes, from, end, cut);
    reset(Mode.START);
    records.line(line, fileId, start);
    return end + 1;
  }

  private int object(byte[] bytes, int from, int to) {
    JsonScanner json = Objects.requireNonNull(scanner);
    long room = start + LARGEST_DOCUMENT - position;
    int end = json.scan(bytes, from, (int) Math.min(to, from + room));
    switch (room == 0 ? JsonScanner.Status.TOO_LARGE : json.status()) {
      case UNFINISHED -> keepLineStart(bytes, from, end);
      case DONE -> {
        documentBytes = json.memoryBytes();
        reset(Mode.START);
        records.value(json.document(), fileId, start, position + end - from);
      }
      case TOO_LARGE -> refuse(Skip.DOCUMENT_TOO_LARGE);
      case TOO_DEEP -> refuse(Skip.TOO_DEEP);
      case BROKEN -> {
        boolean laterLine = lineStart > start && position + end - from - lineStart <= LOOKAHEAD;
        if (json.sawKey()) {
          records.dropped(
              laterLine || Bytes.endsLine(bytes[end]) ? Skip.CUT_OFF : Skip.MALFORMED, start);
        } else {
          records.count(Verdict.FOREIGN);
        }
        if (laterLine) {
          readLineAgain();
          return from;
        }
        reset(Mode.DROP);
      }
    }
    return end;
  }

  /**
   * Keeps the start of each later line of an object. If a server dies in the middle of an object,
   * the next line is an ordinary log line, and is read again as one once the object proves broken.
   */
  private void keepLineStart(byte[] bytes, int from, int end) {
    if (bytes[end - 1] == '\n' || bytes[end - 1] == '\r') {
      pending.clear();
      lineStart = position + end - from;
    } else if (lineStart > start && position + end - from - lineStart <= LOOKAHEAD) {
      pending.append(bytes, from, end);
    }
  }

  private void readLineAgain() {
    byte[] seen = pending.bytes();
    int size = pending.size();
    reset(Mode.START);
    position = lineStart;
    feed(seen, 0, size);
  }

  private void refuse(Skip reason) {
    records.dropped(reason, start);
    reset(Mode.DROP_DOCUMENT);
  }

  private int drop(byte[] bytes, int from, int to) {
    if (mode == Mode.DROP_IF_INDENTED) {
      mode = " \t\r\n".indexOf(bytes[from]) >= 0 ? Mode.DROP_DOCUMENT : Mode.START;
      return from;
    }
    int end = Bytes.lineEnd(bytes, from, to);
    if (mode == Mode.DROP_LATE) {
      Line rest = new Line(bytes, from, end, false);
      rest.skipSpaces();
      if (!rest.isEmpty()) {
        records.skipped(Skip.LATE_REST, position + rest.at() - from);
        mode = Mode.DROP;
      }
    }
    if (end == to) {
      return to;
    }
    mode = mode == Mode.DROP_DOCUMENT ? Mode.DROP_IF_INDENTED : Mode.START;
    return end + 1;
  }

  private boolean isDropping() {
    return mode.compareTo(Mode.DROP) >= 0;
  }

  private Line unfinished() {
    return new Line(pending.bytes(), 0, pending.size(), true);
  }

  private void reset(Mode next) {
    mode = next;
    pending.clear();
    scanner = null;
  }

  private static int dockerBytes(byte[] bytes, int from, int to) {
    String docker = ContainerLog.DOCKER_START;
    int matched = 0;
    while (matched < docker.length()
        && from + matched < to
        && bytes[from + matched] == docker.charAt(matched)) {
      matched++;
    }
    return matched;
  }
}
