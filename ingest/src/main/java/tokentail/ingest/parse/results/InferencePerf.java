package tokentail.ingest.parse.results;

import static tokentail.events.Field.COMPLETION_TOKENS;
import static tokentail.events.Field.CONCURRENCY;
import static tokentail.events.Field.DURATION_SECONDS;
import static tokentail.events.Field.FAILED_REQUESTS;
import static tokentail.events.Field.OUTPUT_TPS;
import static tokentail.events.Field.PROMPT_TOKENS;
import static tokentail.events.Field.REQUESTS;
import static tokentail.events.Field.REQUESTS_PER_SECOND;
import static tokentail.events.Field.REQUEST_RATE;
import static tokentail.events.Field.TOOL;
import static tokentail.events.Field.TOTAL_TPS;
import static tokentail.events.Field.TPOT_SECONDS;
import static tokentail.events.Field.TTFT_SECONDS;
import static tokentail.events.Field.WORKLOAD;

import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;

/** inference-perf's lifecycle metrics, of one stage or of the whole run. Times are in seconds. */
final class InferencePerf {
  private static final JsonPath SUCCESSES = JsonPath.of("successes.count");
  private static final JsonPath INPUT_LENGTH =
      JsonPath.of("successes.prompt_len.mean|successes.prompt_tokens.mean");
  private static final JsonPath OUTPUT_LENGTH =
      JsonPath.of("successes.output_tokens.mean|successes.output_len.mean");
  private static final String FIRST_TOKEN = "successes.latency.time_to_first_token.";
  private static final String NEXT_TOKEN = "successes.latency.time_per_output_token.";

  static final Mapping SUMMARY =
      Mapping.benchmark("inference_perf")
          .identifiedBy(
              TOOL,
              CONCURRENCY,
              REQUESTS,
              DURATION_SECONDS,
              OUTPUT_TPS,
              REQUESTS_PER_SECOND,
              TTFT_SECONDS)
          .when("load_summary", "successes.count", "failures.count")
          .map(CONCURRENCY, "load_summary.concurrency")
          .map(REQUEST_RATE, "load_summary.requested_rate")
          .map(DURATION_SECONDS, "benchmark_time_seconds")
          .map(FAILED_REQUESTS, "failures.count")
          .map(OUTPUT_TPS, "successes.throughput.output_tokens_per_sec")
          .map(TOTAL_TPS, "successes.throughput.total_tokens_per_sec")
          .map(REQUESTS_PER_SECOND, "successes.throughput.requests_per_sec")
          .statistics(
              TTFT_SECONDS,
              FIRST_TOKEN + "mean",
              FIRST_TOKEN + "median|" + FIRST_TOKEN + "p50",
              FIRST_TOKEN + "*",
              1)
          .statistics(
              TPOT_SECONDS,
              NEXT_TOKEN + "mean",
              NEXT_TOKEN + "median|" + NEXT_TOKEN + "p50",
              NEXT_TOKEN + "*",
              1)
          .then(InferencePerf::counts, SUCCESSES, INPUT_LENGTH, OUTPUT_LENGTH);

  private InferencePerf() {}

  private static void counts(Json json, ResultFields values) {
    double successes = json.get(SUCCESSES).number();
    double input = json.get(INPUT_LENGTH).number();
    double output = json.get(OUTPUT_LENGTH).number();
    values.set(REQUESTS, successes + values.get(FAILED_REQUESTS));
    values.set(PROMPT_TOKENS, Math.rint(successes * input));
    values.set(COMPLETION_TOKENS, Math.rint(successes * output));
    values.fillIn(WORKLOAD, Workloads.measured(null, input, output));
  }
}
