package tokentail.ingest.source;

import java.time.Duration;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EventType;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.events.PathStatus.Problem;
import tokentail.events.Request;
import tokentail.events.text.Words;

/** What one log gave in this run, for the line that tells the user so. */
public final class LogSummary {
  private static final int MOST_WARNINGS = 100;

  private final Set<Object> warned = new HashSet<>(0);
  private final Map<EventType, long[]> counts = new EnumMap<>(EventType.class);
  private long events;
  private long lines;
  private long recognised;
  private long skipped;
  private boolean knownFormat;
  private @Nullable String muteEngine;
  private @Nullable Problem noted;
  private @Nullable Observation last;
  private @Nullable Body lastValues;

  void add(Observation event) {
    counts.computeIfAbsent(event.type(), type -> new long[1])[0]++;
    events++;
    last = event;
    if (rank(event.body()) >= (lastValues == null ? 1 : rank(lastValues))) {
      lastValues = event.body();
    }
  }

  /**
   * The summary shows the figures of the last event of the highest rank. A decode batch or a whole
   * benchmark run says more than a single request.
   */
  private static int rank(Body body) {
    if (body instanceof DecodeBatch batch) {
      return batch.generationTps() == null ? 0 : 2;
    }
    return body instanceof Benchmark ? 2 : body instanceof Request ? 1 : 0;
  }

  void addLines(long read, long recognised) {
    lines += read;
    this.recognised += recognised;
  }

  /** The log is in a known format, even if no line of this run is a record. */
  public void knowFormat() {
    knownFormat = true;
  }

  /** Takes the engine of a log that has never given an event, or null once it has. */
  void knowEngine(@Nullable String mute) {
    knownFormat = true;
    muteEngine = mute;
  }

  /** Notes a problem that the lines do not show, such as damage. The first is kept. */
  public void note(Problem problem) {
    noted = noted == null ? problem : noted;
  }

  /** What came of the log, once it has been read to its end. */
  public PathStatus status(String path) {
    return new PathStatus(path, 1, lines, recognised, problem(), events == 0 ? muteEngine : null);
  }

  private @Nullable Problem problem() {
    if (knownFormat || events > 0 || recognised > 0) {
      // A log's lines can follow binary data.
      return noted == Problem.NOT_A_LOG ? null : noted;
    }
    return noted != null ? noted : sawText() ? Problem.UNKNOWN_FORMAT : Problem.EMPTY;
  }

  /** Notes that the file is no log, and returns whether that is news. */
  boolean passOver() {
    note(Problem.NOT_A_LOG);
    return warned.add(Problem.NOT_A_LOG);
  }

  public boolean wasPassedOver() {
    return warned.contains(Problem.NOT_A_LOG);
  }

  /** Whether the user has yet to be warned of this. Asking counts as the warning. */
  public boolean isNews(Object warning) {
    return warned.size() < MOST_WARNINGS && warned.add(warning);
  }

  void addSkipped() {
    skipped++;
  }

  public long events() {
    return events;
  }

  boolean sawText() {
    return lines > 0 || skipped > 0;
  }

  /** Such as "25 decode batches (sglang); the last 3 min ago: 42 running, 12091.23 tokens/s". */
  public String describe(long nowMillis) {
    if (last == null) {
      return "nothing new";
    }
    StringJoiner kinds = new StringJoiner(", ");
    counts.forEach((type, count) -> kinds.add(Words.plainCount(count[0], noun(type))));
    if (skipped > 0) {
      kinds.add(skipped + " skipped");
    }
    String values = values();
    return kinds
        + (last.engine() == null ? "" : " (" + last.engine() + ")")
        + "; the last "
        + age(nowMillis - last.timeMillis())
        + (values.isEmpty() ? "" : ": " + values);
  }

  private String values() {
    StringJoiner values = new StringJoiner(", ");
    if (lastValues instanceof DecodeBatch batch) {
      add(values, "%s running", batch.runningRequests());
      add(values, "%s queued", batch.queuedRequests());
      add(values, "token usage %s", batch.tokenUsage());
      add(values, "%s tokens/s", batch.generationTps());
    } else if (lastValues instanceof Benchmark run) {
      add(values, "prefill %s tokens/s", run.prefillTps());
      add(values, "decode %s tokens/s", run.decodeTps());
      add(values, "output %s tokens/s", run.outputTps());
      add(values, "total %s tokens/s", run.totalTps());
    } else if (lastValues instanceof Request request) {
      add(values, "TTFT %s s", request.ttftSeconds());
      add(values, "%s tokens", request.completionTokens());
      add(values, "%s tokens/s", request.decodeTps());
    }
    return values.toString();
  }

  private static void add(StringJoiner values, String template, @Nullable Number value) {
    if (value != null) {
      values.add(
          template.replace(
              "%s",
              String.format(Locale.ROOT, "%.2f", value.doubleValue()).replaceFirst("\\.00$", "")));
    }
  }

  private static String noun(EventType type) {
    return switch (type) {
      case HTTP_REQUEST -> "HTTP request";
      case IN_FLIGHT -> "progress report";
      case LIFECYCLE -> "lifecycle event";
      case UNRECOGNISED -> "unknown-format warning";
      case BENCHMARK -> "benchmark run";
      default -> type.toString().replace('_', ' ');
    };
  }

  private static String age(long millis) {
    Duration age = Duration.ofMillis(Math.abs(millis));
    String amount =
        age.toDays() >= 2
            ? age.toDays() + " days"
            : age.toHours() >= 2
                ? age.toHours() + " h"
                : age.toMinutes() >= 2 ? age.toMinutes() + " min" : age.toSeconds() + " s";
    return millis < -120_000 ? amount + " ahead of this clock (check --timezone)" : amount + " ago";
  }
}
