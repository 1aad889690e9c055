package tokentail.ingest.parse.results;

import static tokentail.ingest.parse.results.Field.COMPLETION_TOKENS;
import static tokentail.ingest.parse.results.Field.DECODE_TPS;
import static tokentail.ingest.parse.results.Field.DURATION;
import static tokentail.ingest.parse.results.Field.ENGINE;
import static tokentail.ingest.parse.results.Field.MODEL;
import static tokentail.ingest.parse.results.Field.PREFILL_TPS;
import static tokentail.ingest.parse.results.Field.PROMPT_TOKENS;
import static tokentail.ingest.parse.results.Field.TAG;
import static tokentail.ingest.parse.results.Field.TIME;
import static tokentail.ingest.parse.results.Field.TOOL;
import static tokentail.ingest.parse.results.Field.TOTAL_TPS;

import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;

/** llama-bench: a record for each test, as JSON, JSON Lines or a row of {@link CsvTable}. */
final class LlamaBench {
  private static final JsonPath RATE = JsonPath.of("avg_ts");
  private static final JsonPath DEPTH = JsonPath.of("n_depth");

  static final Mapping TEST =
      Mapping.benchmark("llama_bench")
          .identifiedBy(
              TOOL,
              ENGINE,
              MODEL,
              TIME,
              TAG,
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              DURATION,
              PREFILL_TPS,
              DECODE_TPS,
              TOTAL_TPS)
          .when("build_commit", "avg_ts")
          .constant(ENGINE, "llamacpp")
          .map(MODEL, "model_filename")
          .map(TIME, "test_time")
          .map(PROMPT_TOKENS, "n_prompt")
          .map(COMPLETION_TOKENS, "n_gen")
          .map(DURATION, "avg_ns", Mapping.NANOS)
          .then(LlamaBench::nameTest, RATE, DEPTH)
          .eventIf(
              values -> values.has(PREFILL_TPS) || values.has(DECODE_TPS) || values.has(TOTAL_TPS));

  private LlamaBench() {}

  /** The tag is the test's name in llama-bench's own table, which keeps a run's rows apart. */
  private static void nameTest(Json json, Values values) {
    long prompt = (long) values.get(PROMPT_TOKENS);
    long generated = (long) values.get(COMPLETION_TOKENS);
    long depth = (long) json.get(DEPTH).number();
    String name =
        generated == 0
            ? "pp" + prompt
            : prompt == 0 ? "tg" + generated : "pp" + prompt + "+tg" + generated;
    values.put(TAG, depth > 0 ? name + " @ d" + depth : name);
    if (values.has(PROMPT_TOKENS) && values.has(COMPLETION_TOKENS)) {
      values.set(
          generated == 0 ? PREFILL_TPS : prompt == 0 ? DECODE_TPS : TOTAL_TPS,
          json.get(RATE).number());
    }
  }
}
