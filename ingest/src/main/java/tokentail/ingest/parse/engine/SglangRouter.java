package tokentail.ingest.parse.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.EngineKind;
import tokentail.events.HttpRequest;
import tokentail.events.Notice;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime.Trust;

/**
 * sglang-router, also called SGLang Model Gateway. A line about a request has the request's span
 * before its target, unless the log level hides spans.
 *
 * <pre>
 * 2026-12-31 09:47:54 ERROR http_request{method=POST uri=/v1/completions status_code=500}:
 *     smg::response: src/middleware.rs:349: request failed with server error
 * </pre>
 */
final class SglangRouter implements Engine {
  private static final List<String> LEVELS = List.of("INFO ", "WARN ", "ERROR ");
  private static final int STAMP_LENGTH = "2026-12-31 09:47:54 ".length();

  private final ServerReader server;

  SglangRouter(ServerReader server) {
    this.server = server;
  }

  @Override
  public EngineKind kind() {
    return EngineKind.SGLANG_ROUTER;
  }

  @Override
  public Verdict read(Line line) {
    int start = line.at();
    line.skipSpaces();
    if (!skipLevel(line)) {
      return Verdict.FOREIGN;
    }
    HttpRequest request = line.skip("http_request{") ? span(line) : null;
    if (!line.skip("smg::")
        && !line.skip("sglang_router_rs::")
        && !line.skip("sgl_model_gateway::")) {
      return Verdict.FOREIGN;
    }
    server.suspect(this);
    // The stamp was taken off as a wrapper's, in the log's zone. The router always prints UTC.
    Line stamp = line.part(Math.max(0, start - STAMP_LENGTH), start);
    server.time().offer(Trust.LINE, server.time().dates().read(stamp, 0));
    boolean located = line.skipPast(".rs:") && line.integer() >= 0 && line.skip(": ");
    return located ? message(line, request) : Verdict.NOISE;
  }

  private static boolean skipLevel(Line line) {
    for (int i = 0; i < LEVELS.size(); i++) {
      if (line.skip(LEVELS.get(i))) {
        return true;
      }
    }
    return false;
  }

  /**
   * Passes over a span, and gives its request if that has been answered. A client chooses its id.
   */
  private static @Nullable HttpRequest span(Line line) {
    String method = line.skip("method=") ? Http.method(line) : null;
    String path = line.skip("uri=") ? Http.path(line, ' ') : null;
    line.moveTo(Math.max(line.at(), line.indexOf(" ", line.end() - line.at())));
    long status = -1;
    while (!line.isEmpty() && !line.skip("}: ")) {
      if (line.skip(" status_code=")) {
        status = line.integer();
      } else if (line.peek() != '"') {
        line.moveTo(line.at() + 1);
      } else if (!line.skipQuoted()) {
        return null;
      }
    }
    // Its latency ends when a stream begins, so it is not the request's duration.
    return Http.request(method, path, status, null);
  }

  private Verdict message(Line line, @Nullable HttpRequest request) {
    if (request != null
        && (line.startsWith("request failed with ")
            || line.startsWith("finished processing request"))) {
      return emit(request);
    }
    if (line.startsWith("request failed with server error")) {
      server.advise(
          "the router logs only failures, so their share is not known: start it with --log-level info");
      return emit(Requests.failed(null));
    }
    if (line.skip("Circuit breaker state transition: ")) {
      // Between these two, a breaker goes back and forth as it tries the worker.
      return line.startsWith("closed -> open")
          ? emit(new Notice(Notice.Kind.WORKER_DROPPED))
          : line.endsWith(" -> closed")
              ? emit(new Notice(Notice.Kind.WORKER_RESTORED))
              : Verdict.NOISE;
    }
    if (line.startsWith("HTTP health check failed for ")) {
      return emit(new Notice(Notice.Kind.WORKER_CHECK_FAILED));
    }
    if (line.startsWith("Starting router on ")) {
      return server.starting(this, null);
    }
    if (line.startsWith("Starting server on ")) {
      return server.ready(this);
    }
    return line.startsWith("Received ") && line.endsWith(", starting graceful shutdown")
        ? server.stopping(this)
        : Verdict.NOISE;
  }

  private Verdict emit(Body body) {
    server.emit(this, null, body);
    return Verdict.RECORD;
  }
}
