package tokentail.ingest.parse.engine;

import static tokentail.ingest.parse.text.Checked.amount;
import static tokentail.ingest.parse.text.Checked.count;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;
import tokentail.events.Field;
import tokentail.events.FieldMap;
import tokentail.events.Request;
import tokentail.ingest.parse.text.Line;

/**
 * The three lines in which llama.cpp reports one request.
 *
 * <pre>
 * prompt eval time =  512.90 ms /  731 tokens ( 0.70 ms per token, 1425.23 tokens per second)
 *        eval time = 5873.41 ms /  300 tokens (19.58 ms per token,   51.08 tokens per second)
 *       total time = 6386.31 ms / 1031 tokens
 * </pre>
 */
final class LlamaTimings {
  /** Which of the lines. */
  enum Stage {
    PROMPT,
    GENERATION,
    TOTAL
  }

  private static final double ABSENT = -1;

  private final long task;
  private double promptSeconds = ABSENT;
  private double promptTokens = ABSENT;
  private double prefillTps = ABSENT;
  private double completionTokens = ABSENT;
  private double decodeTps = ABSENT;
  private double totalSeconds = ABSENT;

  LlamaTimings(long task) {
    this.task = task;
  }

  /** Skips the name of a stage, if the line starts with one. */
  static @Nullable Stage stage(Line line) {
    if (line.skip("prompt eval time")) {
      return Stage.PROMPT;
    }
    if (line.skip("eval time") || line.skip("generation eval time")) {
      return Stage.GENERATION;
    }
    return line.skip("total time") ? Stage.TOTAL : null;
  }

  long task() {
    return task;
  }

  boolean hasBegun() {
    return promptTokens >= 0 || completionTokens >= 0;
  }

  /** Reads the rest of a stage's line, and says whether it was whole. */
  boolean read(Stage stage, Line line) {
    double seconds = after(line, "=", 3);
    if (!line.skip(" ms")) {
      return false;
    }
    if (stage == Stage.TOTAL) {
      totalSeconds = seconds;
      return true;
    }
    double tokens = after(line, "/", 0);
    double rate = line.skipPast("per token") ? after(line, ",", 0) : ABSENT;
    if (tokens < 0 || !line.contains("per second)")) {
      return false;
    }
    if (stage == Stage.PROMPT) {
      promptSeconds = seconds;
      promptTokens = tokens;
      prefillTps = rate;
    } else {
      completionTokens = tokens;
      decodeTps = rate;
    }
    return true;
  }

  Request request(boolean mixedModels) {
    return Request.of(
        new FieldMap()
            .with(Field.REQUEST_ID, task < 0 ? null : Long.toString(task))
            .with(Field.PROMPT_TOKENS, count(promptTokens))
            .with(Field.COMPLETION_TOKENS, count(completionTokens))
            .with(Field.TTFT_SECONDS, amount(promptSeconds))
            .with(Field.DURATION_SECONDS, amount(totalSeconds))
            .with(Field.PREFILL_TPS, amount(prefillTps))
            .with(Field.DECODE_TPS, amount(decodeTps))
            .with(Field.MIXED_MODELS, mixedModels));
  }

  void save(ObjectNode saved) {
    saved
        .put("task", task)
        .put("prompt_seconds", promptSeconds)
        .put("prompt_tokens", promptTokens)
        .put("prefill_tps", prefillTps)
        .put("completion_tokens", completionTokens)
        .put("decode_tps", decodeTps);
  }

  static LlamaTimings restore(JsonNode saved) {
    LlamaTimings block = new LlamaTimings(saved.path("task").asLong());
    block.promptSeconds = saved.path("prompt_seconds").asDouble();
    block.promptTokens = saved.path("prompt_tokens").asDouble();
    block.prefillTps = saved.path("prefill_tps").asDouble();
    block.completionTokens = saved.path("completion_tokens").asDouble();
    block.decodeTps = saved.path("decode_tps").asDouble();
    return block;
  }

  private static double after(Line line, String mark, int places) {
    line.skipSpaces();
    if (!line.skip(mark)) {
      return ABSENT;
    }
    line.skipSpaces();
    double value = line.number(places);
    return Double.isFinite(value) ? value : ABSENT;
  }
}
