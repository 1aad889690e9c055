package tokentail.ingest.parse.results;

import static tokentail.events.Field.COMPLETION_TOKENS;
import static tokentail.events.Field.CONCURRENCY;
import static tokentail.events.Field.DECODE_TPS;
import static tokentail.events.Field.DURATION_SECONDS;
import static tokentail.events.Field.ENGINE;
import static tokentail.events.Field.PREFILL_TPS;
import static tokentail.events.Field.PROMPT_TOKENS;
import static tokentail.events.Field.REQUESTS;
import static tokentail.events.Field.REQUESTS_PER_SECOND;
import static tokentail.events.Field.TAG;
import static tokentail.events.Field.TOOL;
import static tokentail.events.Field.TOTAL_TPS;
import static tokentail.events.Field.TPOT_SECONDS;
import static tokentail.events.Field.TTFT_SECONDS;
import static tokentail.events.Field.WORKLOAD;

import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;

/** vLLM's and SGLang's benchmarks of fixed batches. */
final class OfflineBench {
  private static final JsonPath PREFILL_LATENCY = JsonPath.of("prefill_latency");
  private static final JsonPath STEP_LATENCY = JsonPath.of("median_decode_latency");
  private static final JsonPath INPUT_LENGTH = JsonPath.of("input_len");
  private static final JsonPath OUTPUT_LENGTH = JsonPath.of("output_len");
  private static final JsonPath DECODE_RATE =
      JsonPath.of("median_decode_throughput|output_throughput");

  static final Mapping VLLM_THROUGHPUT =
      Mapping.benchmark("vllm_bench_throughput")
          .identifiedBy(TOOL, ENGINE, REQUESTS, DURATION_SECONDS, REQUESTS_PER_SECOND, TOTAL_TPS)
          .when("elapsed_time", "total_num_tokens")
          .constant(ENGINE, "vllm")
          .map(REQUESTS, "num_requests")
          .map(DURATION_SECONDS, "elapsed_time")
          .map(REQUESTS_PER_SECOND, "requests_per_second")
          .map(TOTAL_TPS, "tokens_per_second");

  static final Mapping VLLM_LATENCY =
      Mapping.benchmark("vllm_bench_latency")
          .identifiedBy(TOOL, ENGINE, DURATION_SECONDS)
          .when("avg_latency", "latencies")
          .constant(ENGINE, "vllm")
          .map(DURATION_SECONDS, "avg_latency");

  private static final Mapping ONE_BATCH =
      Mapping.group()
          .constant(ENGINE, "sglang")
          .map(TAG, "run_name")
          .map(CONCURRENCY, "batch_size")
          .map(REQUESTS, "batch_size")
          .map(DURATION_SECONDS, "total_latency|latency")
          .map(PREFILL_TPS, "prefill_throughput|input_throughput")
          .map(TOTAL_TPS, "overall_throughput")
          .then(OfflineBench::tokens, INPUT_LENGTH, OUTPUT_LENGTH, DECODE_RATE);

  static final Mapping SGLANG_ONE_BATCH =
      Mapping.benchmark("sglang_bench_one_batch")
          .identifiedBy(
              TOOL,
              ENGINE,
              TAG,
              CONCURRENCY,
              REQUESTS,
              DURATION_SECONDS,
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              PREFILL_TPS,
              DECODE_TPS,
              TOTAL_TPS,
              TTFT_SECONDS,
              TPOT_SECONDS)
          .when("run_name", "batch_size", "overall_throughput", "prefill_latency")
          .with(ONE_BATCH)
          .then(OfflineBench::latencies, PREFILL_LATENCY, STEP_LATENCY);

  static final Mapping SGLANG_ONE_BATCH_SERVER =
      Mapping.benchmark("sglang_bench_one_batch_server")
          .identifiedBy(
              TOOL,
              ENGINE,
              TAG,
              CONCURRENCY,
              REQUESTS,
              DURATION_SECONDS,
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              PREFILL_TPS,
              DECODE_TPS,
              TOTAL_TPS)
          .when("run_name", "batch_size", "overall_throughput")
          .with(ONE_BATCH);

  private OfflineBench() {}

  private static void tokens(Json json, ResultFields values) {
    double outputLength = json.get(OUTPUT_LENGTH).number();
    values.set(PROMPT_TOKENS, values.get(REQUESTS) * json.get(INPUT_LENGTH).number());
    values.set(COMPLETION_TOKENS, values.get(REQUESTS) * outputLength);
    values.fillIn(
        WORKLOAD, Workloads.configured(null, json.get(INPUT_LENGTH).number(), outputLength));
    // The first token comes from the prefill, so with no second there is no decode phase.
    values.set(DECODE_TPS, outputLength == 1 ? Double.NaN : json.get(DECODE_RATE).number());
  }

  private static void latencies(Json json, ResultFields values) {
    values.put(TTFT_SECONDS, Mapping.statisticsOf(json.get(PREFILL_LATENCY).number()));
    values.put(TPOT_SECONDS, Mapping.statisticsOf(Double.NaN, json.get(STEP_LATENCY).number()));
  }
}
