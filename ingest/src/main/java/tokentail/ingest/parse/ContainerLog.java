package tokentail.ingest.parse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.json.Escapes;
import tokentail.ingest.parse.text.Buffer;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;
import tokentail.ingest.parse.text.LineTime.Trust;

/**
 * Unwraps the records of a container runtime, and joins the lines that it split, per stream.
 *
 * <pre>
 * 2026-06-29T09:30:02.5+02:00 stderr P first part
 * {"log":"last part\n","stream":"stderr","time":"2026-06-29T07:30:02.5Z"}
 * </pre>
 */
final class ContainerLog {
  static final String DOCKER_START = "{\"log\":\"";
  private static final int MOST_SPANS = 4096;

  /** One record. It is the last of its line unless it is {@code partial}. */
  record Piece(Line text, boolean stderr, boolean partial, boolean json) {}

  /** The start of a line that waits for its end. */
  private static final class Stream {
    final Buffer text = new Buffer();
    final List<Span> spans = new ArrayList<>(0);
    boolean dropping;

    /** Whether the line's start was read before a restart, and has not been recalled. */
    boolean startMissing;

    void restore(JsonNode state, String name) {
      dropping = state.path("dropping_" + name).asBoolean();
      startMissing = state.path("open_" + name).asBoolean();
    }

    void save(ObjectNode state, String name) {

      if (isOpen()) {
        state.put("open_" + name, true);
      }
    }

    boolean isOpen() {
      return startMissing || !spans.isEmpty();
    }

    void clear() {
      text.clear();
      spans.clear();
      startMissing = false;
    }
  }

  private final Stream stdout = new Stream();
  private final Stream stderr = new Stream();
  private boolean holdsJson;

  ContainerLog(JsonNode state) {
    stdout.restore(state, "stdout");
    stderr.restore(state, "stderr");
  }

  /** The record that the line is, or null. The line is not moved. */
  static @Nullable Piece unwrap(Line whole, LineTime time) {
    if (whole.startsWith(DOCKER_START)) {
      return docker(whole.part(whole.at(), whole.end()), time);
    }
    if (whole.peek(10) != 'T') {
      return null;
    }
    Line line = whole.part(whole.at(), whole.end());
    long millis = time.dates().read(line);
    boolean stderr = line.skip(" stderr ");
    if (millis == Dates.NONE || !(stderr || line.skip(" stdout "))) {
      return null;
    }
    boolean partial = line.skip('P');
    if (!(partial || line.skip('F'))
        || !(line.skip(' ') || line.isEmpty() || line.peek() == '\r')) {
      return null;
    }
    time.offer(Trust.WRAPPER, millis);
    line.endAt(line.endsWith("\r") ? line.end() - 1 : line.end());
    return new Piece(line, stderr, partial, false);
  }

  /**
   * Why the piece's line cannot be read, or null. The whole line is then dropped, since without its
   * start, the rest could be a prompt that passes for a record.
   */
  @Nullable Skip refuse(Piece piece) {
    Stream stream = piece.stderr() ? stderr : stdout;
    int size = stream.text.size() + piece.text().end() - piece.text().at();
    boolean fits = size <= Framer.LONGEST_LINE && stream.spans.size() < MOST_SPANS;
    if (stream.dropping || (fits && !stream.startMissing)) {
      return null;
    }
    stream.clear();
    stream.dropping = true;
    return fits ? Skip.CUT_OFF : Skip.LINE_TOO_LONG;
  }

  /** Drops the line of a piece whose text is not in the log. */
  void dropLineOf(Piece piece) {
    Stream stream = piece.stderr() ? stderr : stdout;
    stream.clear();
    stream.dropping = piece.partial();
  }

  /** Takes back a piece that {@link #held} listed. */
  void recall(Piece piece, Span span) {
    (piece.stderr() ? stderr : stdout).startMissing = false;
    join(piece, span);
  }

  /** Whether the piece is a whole line by itself, as nearly all are. */
  boolean standsAlone(Piece piece) {
    Stream stream = piece.stderr() ? stderr : stdout;
    return !piece.partial() && !stream.dropping && !stream.isOpen();
  }

  /** Takes a piece that was read from the span, and returns its line if that is now complete. */
  @Nullable Line join(Piece piece, Span span) {
    Stream stream = piece.stderr() ? stderr : stdout;
    Line text = piece.text();
    if (stream.dropping) {
      stream.dropping = piece.partial();
      return null;
    }
    stream.text.append(text.bytes(), text.at(), text.end());
    if (piece.partial()) {
      stream.spans.add(span);
      holdsJson = piece.json();
      return null;
    }
    Line joined = new Line(stream.text.bytes(), 0, stream.text.size(), text.mayBeCut());
    stream.clear();
    return joined;
  }

  List<Span> held() {
    List<Span> held = new ArrayList<>(stdout.spans);
    held.addAll(stderr.spans);
    return held;
  }

  long memoryBytes() {
    return (long) stdout.text.bytes().length + stderr.text.bytes().length;
  }

  /** Drops the fragments, and returns where they can be read again. */
  List<Span> release() {
    List<Span> held = held();
    for (Stream stream : List.of(stdout, stderr)) {
      boolean open = stream.isOpen();
      stream.clear();
      stream.startMissing = open;
    }
    return held;
  }

  void copyFrom(ContainerLog other) {
    stdout.text.append(other.stdout.text.bytes(), 0, other.stdout.text.size());
    stderr.text.append(other.stderr.text.bytes(), 0, other.stderr.text.size());
    stdout.spans.addAll(other.stdout.spans);
    stderr.spans.addAll(other.stderr.spans);
    stdout.startMissing = other.stdout.startMissing;
    stderr.startMissing = other.stderr.startMissing;
  }

  void save(ObjectNode state) {
    if (stdout.dropping || stderr.dropping) {
      state.put("dropping_stdout", stdout.dropping).put("dropping_stderr", stderr.dropping);
    }
    stdout.save(state, "stdout");
    stderr.save(state, "stderr");
  }

  /** A shipper's record can start as Docker's does, and then has more keys. */
  private static boolean endsAsDockers(Line rest) {
    Line line = rest.part(rest.at(), rest.end());
    if (line.contains("\"kubernetes\":")) {
      return false;
    }
    if (line.skip("\",\"time\":")) {
      return line.skipQuoted() && (line.startsWith("}") || line.startsWith(",\"attrs\":"));
    }
    return line.startsWith("\",\"attrs\":") || line.startsWith("\"}");
  }

  /** Whether the last fragment came as a whole record of JSON. */
  boolean holdsJson() {
    return holdsJson;
  }

  boolean isIdle() {
    return !stdout.isOpen() && !stderr.isOpen() && !stdout.dropping && !stderr.dropping;
  }

  private static @Nullable Piece docker(Line line, LineTime time) {
    int start = line.at() + DOCKER_START.length();
    line.moveTo(start - 1);
    line.trimEnd();
    if (!line.skipQuoted() || !line.endsWith("}")) {
      return null;
    }
    int end = line.at() - 1;
    if (!line.skip(",\"stream\":\"")) {
      return null;
    }
    boolean stderr = line.startsWith("stderr");
    line.skipWord("");
    if (!endsAsDockers(line)) {
      return null;
    }
    String timeKey = "\"time\":\"";
    line.moveTo(Math.max(line.at(), line.lastIndexOf(timeKey) + timeKey.length()));
    time.read(Trust.WRAPPER, line);
    byte[] text = new byte[end - start];
    int size = Escapes.decode(line.bytes(), start, end, text);
    boolean partial = size == 0 || text[size - 1] != '\n';
    return new Piece(new Line(text, 0, partial ? size : size - 1, false), stderr, partial, true);
  }
}
