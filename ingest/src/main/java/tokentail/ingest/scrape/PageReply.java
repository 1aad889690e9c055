package tokentail.ingest.scrape;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.probe.Connection;
import tokentail.ingest.probe.ProbeAnswer;
import tokentail.ingest.probe.ProbeTarget;

/**
 * What came of asking for a page.
 *
 * @param status the HTTP status, or 0
 * @param page null unless it is an engine's, and came whole
 * @param asleep whether llama.cpp has said that it sleeps
 */
record PageReply(ProbeAnswer.Kind kind, int status, @Nullable MetricsPage page, boolean asleep) {
  static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Pattern ASLEEP = Pattern.compile("\"is_sleeping\"\\s*:\\s*true");
  private static final String STARTED = "process-start-time-unix";

  static PageReply failed(ProbeAnswer.Kind kind) {
    return new PageReply(kind, 0, null, false);
  }

  /** Blocks until it is answered or overdue. */
  static PageReply fetch(ProbeTarget target) {
    return new Connection<>(target, PATIENCE, PageReply::read, PageReply::failed).send("", null);
  }

  /** Asks llama.cpp's {@code /props}, which does not wake it as its {@code /metrics} would. */
  static PageReply askIfAsleep(ProbeTarget target) {
    return new Connection<>(
            target.withPrefix(target.prefix().replaceFirst("/[^/?]*/?(?=\\?|$)", "/props")),
            PATIENCE,
            bytes -> {
              HttpLines answer = new HttpLines(bytes);
              boolean[] asleep = {false};
              answer.readBody(line -> asleep[0] |= ASLEEP.matcher(line).find());
              return new PageReply(ProbeAnswer.Kind.HTTP, answer.status(), null, asleep[0]);
            },
            PageReply::failed)
        .send("", null);
  }

  private static PageReply read(InputStream bytes) throws IOException {
    HttpLines answer = new HttpLines(bytes);
    MetricsPage.Lines lines = new MetricsPage.Lines();
    // llama.cpp has this figure only as a header.
    answer.header(STARTED).ifPresent(value -> lines.add("process_start_time_seconds " + value));
    boolean whole = answer.status() == 200 && answer.readBody(lines::add);
    return new PageReply(
        ProbeAnswer.Kind.HTTP, answer.status(), whole ? lines.page() : null, false);
  }
}
