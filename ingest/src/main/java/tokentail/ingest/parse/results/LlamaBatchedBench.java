package tokentail.ingest.parse.results;

import static tokentail.events.Field.COMPLETION_TOKENS;
import static tokentail.events.Field.CONCURRENCY;
import static tokentail.events.Field.DECODE_TPS;
import static tokentail.events.Field.DURATION_SECONDS;
import static tokentail.events.Field.ENGINE;
import static tokentail.events.Field.PREFILL_TPS;
import static tokentail.events.Field.PROMPT_TOKENS;
import static tokentail.events.Field.REQUESTS;
import static tokentail.events.Field.TOOL;
import static tokentail.events.Field.TOTAL_TPS;
import static tokentail.events.Field.WORKLOAD;

import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;

/** llama-batched-bench. Where a path has two places, the second is its table's column. */
final class LlamaBatchedBench {
  private static final JsonPath INPUT_LENGTH = JsonPath.of("pp");
  private static final JsonPath OUTPUT_LENGTH = JsonPath.of("tg");

  static final Mapping TEST =
      Mapping.benchmark("llama_batched_bench")
          .identifiedBy(
              TOOL,
              CONCURRENCY,
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              DURATION_SECONDS,
              PREFILL_TPS,
              DECODE_TPS)
          .when("pp", "tg", "pl|b", "speed_pp|s_pp_t_s", "speed_tg|s_tg_t_s")
          .constant(ENGINE, "llamacpp")
          .map(CONCURRENCY, "pl|b")
          .map(REQUESTS, "pl|b")
          .map(DURATION_SECONDS, "t|t_s")
          .map(PREFILL_TPS, "speed_pp|s_pp_t_s")
          .map(DECODE_TPS, "speed_tg|s_tg_t_s")
          .map(TOTAL_TPS, "speed|s_t_s")
          .then(LlamaBatchedBench::lengths, INPUT_LENGTH, OUTPUT_LENGTH)
          .eventIf(values -> values.has(PREFILL_TPS) || values.has(DECODE_TPS));

  private LlamaBatchedBench() {}

  private static void lengths(Json json, ResultFields values) {
    double input = json.get(INPUT_LENGTH).number();
    double output = json.get(OUTPUT_LENGTH).number();
    values.set(PROMPT_TOKENS, values.get(REQUESTS) * input);
    values.set(COMPLETION_TOKENS, values.get(REQUESTS) * output);
    values.fillIn(WORKLOAD, Workloads.configured(null, input, output));
  }
}
