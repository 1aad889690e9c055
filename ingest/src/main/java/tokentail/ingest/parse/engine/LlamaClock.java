package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;

/**
 * Turns the uptime that llama.cpp prints into a time, for a log that nothing else has stamped. A
 * line that is read as it is written has the file's time, which also shows when the process began.
 * In a backlog, the file's last line is taken to have been written when the file last changed.
 */
final class LlamaClock {
  /** Lines of several threads may be this much out of order. */
  private static final long DISORDER_MILLIS = 1_000;

  private long startedMillis = Dates.NONE;
  private long uptimeMillis;

  /** Reads {@code 75.13.525.105 }: minutes, seconds, milliseconds and microseconds. Else -1. */
  static long read(Line line) {
    int start = line.at();
    long minutes = line.integer();
    long seconds = minutes >= 0 && line.skip('.') ? line.integer() : -1;
    long millis = seconds >= 0 && line.skip('.') ? line.integer() : -1;
    boolean whole = millis >= 0 && line.skip('.') && line.integer() >= 0 && line.skip(' ');
    line.moveTo(whole ? line.at() : start);
    return whole ? (minutes * 60 + seconds) * 1000 + millis : -1;
  }

  /** Takes the uptime of the line in hand. */
  void tick(long uptime, EngineOutput out) {
    LineTime time = out.time();
    boolean sameProcess = startedMillis != Dates.NONE && uptime >= uptimeMillis - DISORDER_MILLIS;
    uptimeMillis = uptime;
    if (!time.isCatchingUp()) {
      startedMillis = time.millis() - uptime;
      return;
    }
    if (!sameProcess) {
      startedMillis = out.estimateFromTheEnd() - uptime;
    }
    time.offerEstimate(startedMillis + uptime);
  }

  void save(ObjectNode saved) {
    saved.put("started", startedMillis).put("uptime", uptimeMillis);
  }

  static LlamaClock restore(JsonNode saved) {
    LlamaClock clock = new LlamaClock();
    clock.startedMillis = saved.path("started").asLong(Dates.NONE);
    clock.uptimeMillis = saved.path("uptime").asLong();
    return clock;
  }
}
