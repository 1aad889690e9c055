package tokentail.ingest.parse.engine;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tokentail.events.HttpRequest;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.Names;

/** The parts that access lines share. */
final class Http {
  private static final Names NAMES = new Names(UnaryOperator.identity());
  private static final int LONGEST_METHOD = 16;
  private static final int LONGEST_ADDRESS = 64;

  private Http() {}

  /** Reads uvicorn's {@code 127.0.0.1:50412 - "POST /v1/completions?x=1 HTTP/1.1" 200 OK}. */
  static Verdict uvicorn(Line line, ServerReader server, @Nullable Engine engine) {
    line.skipSpaces();
    line.moveTo(Math.max(line.at(), line.indexOf(" ", LONGEST_ADDRESS)));
    if (!line.skip(" - \"")) {
      return Verdict.NOISE;
    }
    String method = method(line);
    String path = path(line, ' ');
    boolean closed = line.skipPast(" HTTP/") && line.skipPast("\" ");
    HttpRequest request = request(method, path, closed ? line.integer() : -1, null);
    if (request == null) {
      return Verdict.MALFORMED;
    }
    server.emit(engine, null, request);
    return Verdict.RECORD;
  }

  /** Reads uvicorn's {@code ERROR: [Errno 98] error while attempting to bind on address}. */
  static Verdict uvicornError(Line line, ServerReader server) {
    line.skipSpaces();
    boolean unbound =
        line.skip("[Errno ")
            && line.integer() >= 0
            && line.skip("] ")
            && (line.startsWith("error while attempting to bind")
                || line.startsWith("Address already in use"));
    return unbound ? server.crashed(null, Cause.of(line)) : Verdict.NOISE;
  }

  /** Reads a method and the blanks after it. */
  static @Nullable String method(Line line) {
    int start = line.at();
    int length = 0;
    while (length < LONGEST_METHOD && line.peek(length) >= 'A' && line.peek(length) <= 'Z') {
      length++;
    }
    line.moveTo(start + length);
    boolean ended = line.skipSpaces() || line.isEmpty();
    return length > 0 && ended ? NAMES.of(line.bytes(), start, start + length) : null;
  }

  /** Reads a path up to its query, which can hold a key, or to the given end. */
  static @Nullable String path(Line line, char end) {
    byte[] bytes = line.bytes();
    int start = line.at();
    int at = start;
    while (at < line.end() && bytes[at] != '?' && bytes[at] != end) {
      at++;
    }
    line.moveTo(at);
    return at > start ? NAMES.of(bytes, start, at) : null;
  }

  static @Nullable HttpRequest request(
      @Nullable String method, @Nullable String path, long status, @Nullable Double seconds) {
    return method == null || path == null || status < 100 || status > 999
        ? null
        : new HttpRequest(method, Routes.of(method, path, (int) status), (int) status, seconds);
  }
}
