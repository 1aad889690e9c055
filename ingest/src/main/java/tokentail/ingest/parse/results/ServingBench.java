package tokentail.ingest.parse.results;

import static tokentail.events.Field.COMPLETION_TOKENS;
import static tokentail.events.Field.CONCURRENCY;
import static tokentail.events.Field.DECODE_TPS;
import static tokentail.events.Field.DURATION_SECONDS;
import static tokentail.events.Field.FAILED_REQUESTS;
import static tokentail.events.Field.MODEL;
import static tokentail.events.Field.OUTPUT_TPS;
import static tokentail.events.Field.PROMPT_TOKENS;
import static tokentail.events.Field.REQUESTS;
import static tokentail.events.Field.REQUESTS_PER_SECOND;
import static tokentail.events.Field.REQUEST_RATE;
import static tokentail.events.Field.TAG;
import static tokentail.events.Field.TIME;
import static tokentail.events.Field.TOOL;
import static tokentail.events.Field.TOTAL_TPS;
import static tokentail.events.Field.TPOT_SECONDS;
import static tokentail.events.Field.TTFT_SECONDS;
import static tokentail.events.Field.WORKLOAD;
import static tokentail.ingest.parse.results.Mapping.MILLIS;

import java.util.List;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.json.JsonPath.Keep;
import tokentail.ingest.parse.text.Line;

/** {@code vllm bench serve} and SGLang's {@code bench_serving}, which began as a copy of it. */
final class ServingBench {
  private static final JsonPath COMPLETED = JsonPath.of("completed");
  private static final JsonPath PROMPTS = JsonPath.of("num_prompts");
  private static final JsonPath DATE = JsonPath.of("date");
  private static final JsonPath DATA_SET = JsonPath.of("dataset_name");
  private static final JsonPath INPUT_LENGTH = JsonPath.of("random_input_len");
  private static final JsonPath OUTPUT_LENGTH = JsonPath.of("random_output_len");
  private static final JsonPath CHAT_OUTPUT_LENGTH = JsonPath.of("sharegpt_output_len");
  private static final JsonPath GAPS = JsonPath.of("itls", Keep.SUMS);
  private static final JsonPath ERRORS = JsonPath.of("errors", Keep.PRESENCE);

  /** The parallel arrays of a detailed result. */
  private static final List<JsonPath> DETAILS =
      List.of(
          JsonPath.of("ttfts"),
          JsonPath.of("input_lens"),
          JsonPath.of("output_lens"),
          JsonPath.of("latencies"),
          GAPS,
          ERRORS);

  private static final Mapping REQUEST =
      Mapping.request()
          .identifiedBy(
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              TTFT_SECONDS,
              DURATION_SECONDS,
              DECODE_TPS,
              FAILED_REQUESTS)
          .map(PROMPT_TOKENS, "input_lens")
          .map(COMPLETION_TOKENS, "output_lens")
          .map(TTFT_SECONDS, "ttfts")
          .then(
              (row, values) ->
                  values.set(DURATION_SECONDS, values.get(TTFT_SECONDS) + row.get(GAPS).number()),
              GAPS)
          .map(DURATION_SECONDS, "latencies")
          .then(
              (row, values) -> values.set(FAILED_REQUESTS, row.get(ERRORS).isSomething() ? 1 : 0),
              ERRORS);

  private static final Mapping RUN =
      Mapping.group()
          .map(CONCURRENCY, "max_concurrency")
          .map(DURATION_SECONDS, "duration")
          .map(PROMPT_TOKENS, "total_input_tokens")
          .map(COMPLETION_TOKENS, "total_output_tokens")
          .map(OUTPUT_TPS, "output_throughput")
          .map(TOTAL_TPS, "total_token_throughput|total_throughput")
          .map(REQUESTS_PER_SECOND, "request_throughput")
          .map(REQUEST_RATE, "request_rate")
          .statistics(
              TTFT_SECONDS, "mean_ttft_ms", "median_ttft_ms|p50_ttft_ms", "*_ttft_ms", MILLIS)
          .statistics(
              TPOT_SECONDS, "mean_tpot_ms", "median_tpot_ms|p50_tpot_ms", "*_tpot_ms", MILLIS)
          .eachRow(DETAILS, REQUEST);

  /** vLLM writes these keys only if they are passed as metadata. It follows the counts' steps. */
  static final Mapping WORKLOADS =
      Mapping.group()
          .then(ServingBench::workload, DATA_SET, INPUT_LENGTH, OUTPUT_LENGTH, CHAT_OUTPUT_LENGTH);

  static final Mapping VLLM =
      Mapping.benchmark("vllm_bench_serve")
          .identifiedBy(
              TOOL,
              MODEL,
              TAG,
              CONCURRENCY,
              REQUESTS,
              FAILED_REQUESTS,
              DURATION_SECONDS,
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              OUTPUT_TPS,
              TOTAL_TPS,
              REQUESTS_PER_SECOND,
              REQUEST_RATE,
              TTFT_SECONDS,
              TPOT_SECONDS,
              TIME)
          .when("model_id", "num_prompts", "completed")
          .with(RUN)
          .map(MODEL, "model_id")
          .map(TAG, "label")
          .then(
              (json, values) ->
                  values.set(
                      FAILED_REQUESTS, json.get(PROMPTS).number() - json.get(COMPLETED).number()),
              PROMPTS,
              COMPLETED)
          .map(FAILED_REQUESTS, "failed")
          .then(
              (json, values) ->
                  values.set(REQUESTS, json.get(COMPLETED).number() + values.get(FAILED_REQUESTS)),
              COMPLETED)
          .then(ServingBench::date, DATE)
          .with(WORKLOADS);

  static final Mapping SGLANG =
      Mapping.benchmark("sglang_bench_serving")
          .identifiedBy(
              TOOL,
              MODEL,
              TAG,
              CONCURRENCY,
              REQUESTS,
              FAILED_REQUESTS,
              DURATION_SECONDS,
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              OUTPUT_TPS,
              TOTAL_TPS,
              REQUESTS_PER_SECOND,
              REQUEST_RATE,
              TTFT_SECONDS,
              TPOT_SECONDS)
          .when("completed", "total_output_tokens_retokenized")
          .with(RUN)
          .map(MODEL, "server_info.served_model_name|server_info.model_path")
          .map(TAG, "tag")
          .map(REQUESTS, "completed")
          .then(ServingBench::countErrors, ERRORS, COMPLETED)
          .with(WORKLOADS);

  private ServingBench() {}

  /** SGLang writes the random data set's lengths even when it runs another. */
  private static void workload(Json json, ResultFields values) {
    String dataSet = json.get(DATA_SET).text();
    boolean synthetic = dataSet == null || dataSet.startsWith("random") || dataSet.equals("image");
    if (!synthetic) {
      double output =
          "sharegpt".equals(dataSet) ? json.get(CHAT_OUTPUT_LENGTH).number() : Double.NaN;
      values.fillIn(WORKLOAD, Workloads.configured(dataSet, Double.NaN, output));
    } else if (json.get(INPUT_LENGTH).number() > 0) {
      values.fillIn(
          WORKLOAD,
          Workloads.configured(
              dataSet, json.get(INPUT_LENGTH).number(), json.get(OUTPUT_LENGTH).number()));
    } else {
      values.fillIn(WORKLOAD, Workloads.ofTotals(dataSet, values));
    }
  }

  /** Reads {@code 20260311-091502}, which is local time. */
  private static void date(Json json, ResultFields values) {
    Line text = json.get(DATE).line();
    long day = text.integer();
    long time = text.skip('-') ? text.integer() : -1;
    if (time >= 0 && time < 240_000) {
      long seconds = time / 10_000 * 3600 + time / 100 % 100 * 60 + time % 100;
      values.setTime(values.dates.local(day / 10_000, day / 100 % 100, day % 100, seconds * 1000));
    }
  }

  /** SGLang writes no count of failures, but its details have an entry for every request. */
  private static void countErrors(Json json, ResultFields values) {
    if (json.has(ERRORS)) {
      values.set(REQUESTS, (double) json.get(ERRORS).size());
      values.set(FAILED_REQUESTS, values.get(REQUESTS) - json.get(COMPLETED).number());
    }
  }
}
