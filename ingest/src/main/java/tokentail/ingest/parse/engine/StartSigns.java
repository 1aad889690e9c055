package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.events.Notice;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;

/**
 * Turns the lines of a long start into signs of its progress, at most one a minute. Loading
 * weights, compiling and downloading each have their own lines in every engine. So any line is
 * progress, unless it says that something is being waited for.
 */
final class StartSigns {
  /** Most starts are over by then, and need no signs. */
  private static final long LONG_START_MILLIS = 120_000;

  private static final long APART_MILLIS = 60_000;
  private static final List<String> WAITS =
      List.of("aiting for", "No available shared memory broadcast block");

  /** The time that a progress bar has run, as in {@code [31:05<12:00, 9.1s/it]}. */
  private static final Pattern ELAPSED = Pattern.compile("\\[(?:(\\d{1,2}):)?(\\d\\d):(\\d\\d)<");

  /** A notice, and when its line was written. */
  record Sign(Notice.Kind kind, long timeMillis) {}

  private long lastMillis;

  @Nullable Sign read(Line line, LineTime time, long startMillis) {
    long millis = time.millis();
    if (time.trust() == LineTime.Trust.UNKNOWN && time.isCatchingUp()) {
      // In a backlog, a bar would otherwise have the time of the line before it.
      millis += elapsedMillis(line);
    }
    if (millis - startMillis < LONG_START_MILLIS || Math.abs(millis - lastMillis) < APART_MILLIS) {
      return null;
    }
    lastMillis = millis;
    return new Sign(
        WAITS.stream().anyMatch(line::contains)
            ? Notice.Kind.START_WAITING
            : Notice.Kind.START_PROGRESS,
        millis);
  }

  private static long elapsedMillis(Line line) {
    Matcher bar = ELAPSED.matcher(line.excerpt());
    if (!bar.find()) {
      return 0;
    }
    long hours = bar.group(1) == null ? 0 : Long.parseLong(bar.group(1));
    return 1000 * (3600 * hours + 60 * Long.parseLong(bar.group(2)) + Long.parseLong(bar.group(3)));
  }

  void save(ObjectNode saved) {
    if (lastMillis != 0) {
      saved.put("start_sign", lastMillis);
    }
  }

  void restore(JsonNode saved) {
    lastMillis = saved.path("start_sign").asLong();
  }
}
