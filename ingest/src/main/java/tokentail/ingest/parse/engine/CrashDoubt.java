package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;

/**
 * Weighs a crash against the decode lines after it. An error message can hold a client's text with
 * raw line breaks, and so any line at all; but a server that has crashed does not go on decoding.
 */
final class CrashDoubt {
  /** A dying server's other workers may log a batch or two. */
  private static final int LINES = 3;

  /** How long the lines must go on to drop a crash that was held back, and one that was given. */
  private static final long TO_DROP_MILLIS = 3_000;

  private static final long TO_WITHDRAW_MILLIS = 20_000;

  /** Longer than vLLM's 10 s between two lines. */
  private static final long STEADY_MILLIS = 15_000;

  /** Whether the server has decoded since its start, so that its lines can be expected to go on. */
  private boolean decodes;

  /** The time of a message that was not understood, if no record has come since. Else 0. */
  private long unknownMillis;

  private boolean held;

  // The decode lines since the last sign of a crash. The count is -1 if none can contradict one.
  private int lines = -1;
  private long firstMillis;
  private long lastMillis;

  void unknownMessage(long millis) {
    unknownMillis = decodes && unknownMillis == 0 ? millis : unknownMillis;
  }

  /** Notes a sign of a crash. The {@code first} is held back if it may be part of a message. */
  void sign(boolean first, long millis) {
    held = first ? unknownMillis != 0 : held;
    // A quoted line's stamp is the client's too.
    lastMillis = unknownMillis != 0 ? unknownMillis : millis;
    lines = decodes ? 0 : -1;
  }

  void record(Body body, long millis) {
    unknownMillis = 0;
    if (!(body instanceof DecodeBatch line)
        || line.generationTps() == null
        || line.generationTps() <= 0) {
      return;
    }
    decodes = true;
    if (lines >= 0) {
      firstMillis = lines == 0 ? millis : firstMillis;
      lines = isOverdue(millis) ? -1 : lines + 1;
      lastMillis = millis;
    }
  }

  boolean holdsBack() {
    return held;
  }

  boolean isOverdue(long millis) {
    return millis > lastMillis + STEADY_MILLIS;
  }

  /** If the log is {@code still}, the server has run out of work, and no more lines will come. */
  boolean drops(boolean still) {
    return held && lines >= LINES && (still || lastMillis - firstMillis >= TO_DROP_MILLIS);
  }

  boolean withdraws() {
    return lines >= LINES && lastMillis - firstMillis >= TO_WITHDRAW_MILLIS;
  }

  void given() {
    held = false;
  }

  /** The crash is settled one way or the other. After a {@code start}, nothing is known. */
  void reset(boolean start) {
    held = false;
    lines = -1;
    lastMillis = 0;
    decodes &= !start;
    unknownMillis = 0;
  }

  void save(ObjectNode saved) {
    if (decodes) {
      ObjectNode doubt = saved.putObject("doubt");
      if (unknownMillis != 0) {
        doubt.put("unknown", unknownMillis);
      }
      if (lines >= 0 || held) {
        doubt
            .put("held", held)
            .put("lines", lines)
            .put("first", firstMillis)
            .put("last", lastMillis);
      }
    }
  }

  void restore(JsonNode saved) {
    JsonNode doubt = saved.path("doubt");
    decodes = doubt.isObject();
    unknownMillis = doubt.path("unknown").asLong();
    held = doubt.path("held").asBoolean();
    lines = doubt.path("lines").asInt(-1);
    firstMillis = doubt.path("first").asLong();
    lastMillis = doubt.path("last").asLong();
  }
}
