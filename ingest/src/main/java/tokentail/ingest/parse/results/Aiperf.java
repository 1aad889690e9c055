package tokentail.ingest.parse.results;

import static tokentail.events.Field.COMPLETION_TOKENS;
import static tokentail.events.Field.CONCURRENCY;
import static tokentail.events.Field.DECODE_TPS;
import static tokentail.events.Field.DURATION_SECONDS;
import static tokentail.events.Field.FAILED_REQUESTS;
import static tokentail.events.Field.MODEL;
import static tokentail.events.Field.OUTPUT_TPS;
import static tokentail.events.Field.PREFILL_TPS;
import static tokentail.events.Field.PROMPT_TOKENS;
import static tokentail.events.Field.REQUESTS;
import static tokentail.events.Field.REQUESTS_PER_SECOND;
import static tokentail.events.Field.REQUEST_ID;
import static tokentail.events.Field.REQUEST_RATE;
import static tokentail.events.Field.TIME;
import static tokentail.events.Field.TOOL;
import static tokentail.events.Field.TOTAL_TPS;
import static tokentail.events.Field.TPOT_SECONDS;
import static tokentail.events.Field.TTFT_SECONDS;
import static tokentail.ingest.parse.results.Mapping.MILLIS;

import java.util.Iterator;
import java.util.List;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.text.Checked;

/** NVIDIA's aiperf, and genai-perf before it. */
final class Aiperf {
  private static final JsonPath ERROR = JsonPath.of("error", JsonPath.Keep.PRESENCE);
  private static final JsonPath SUCCESSES = JsonPath.of("request_count.avg");
  private static final JsonPath PHASES = JsonPath.of("input_config.phases");
  private static final JsonPath PHASE_NAME = JsonPath.of("name");
  private static final JsonPath PHASE_CONCURRENCY = JsonPath.of("concurrency");
  private static final JsonPath PHASE_RATE = JsonPath.of("rate");
  private static final JsonPath RECORD_PHASE = JsonPath.of("metadata.benchmark_phase");

  static final Mapping RECORD =
      Mapping.request()
          .identifiedBy(
              TIME,
              REQUEST_ID,
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              TTFT_SECONDS,
              DURATION_SECONDS,
              PREFILL_TPS,
              DECODE_TPS,
              FAILED_REQUESTS)
          .when("metadata.request_start_ns")
          .givesNothingIf(json -> "warmup".equals(json.get(RECORD_PHASE).text()), RECORD_PHASE)
          .map(TIME, "metadata.request_end_ns")
          .map(REQUEST_ID, "metadata.x_request_id")
          .map(PROMPT_TOKENS, "metrics.input_sequence_length.value|metrics.error_isl.value")
          .map(COMPLETION_TOKENS, "metrics.output_sequence_length.value")
          .map(TTFT_SECONDS, "metrics.time_to_first_token.value", MILLIS)
          .map(DURATION_SECONDS, "metrics.request_latency.value", MILLIS)
          .map(DECODE_TPS, "metrics.output_token_throughput_per_user.value")
          .map(
              PREFILL_TPS,
              "metrics.prefill_throughput_per_user.value|metrics.prefill_throughput.value")
          .then((json, values) -> values.set(FAILED_REQUESTS, json.has(ERROR) ? 1 : 0), ERROR);

  private static final Mapping RUN =
      Mapping.group()
          .map(
              MODEL,
              "input_config.endpoint.model_names.0|input_config.models.items.0.name"
                  + "|input_config.model_names.0|input_config.model.0")
          .then(
              Aiperf::profilingPhase,
              PHASES.limitedTo(List.of(PHASE_NAME, PHASE_CONCURRENCY, PHASE_RATE)))
          .map(
              CONCURRENCY,
              "input_config.loadgen.concurrency|input_config.perf_analyzer.stimulus.concurrency"
                  + "|input_config.concurrency")
          .map(
              REQUEST_RATE,
              "input_config.loadgen.request_rate|input_config.perf_analyzer.stimulus.request_rate"
                  + "|input_config.request_rate")
          .with(
              Workloads.at(
                  "input_config.input.public_dataset|input_config.input.file|input_config.input_file|input_config.input_dataset"
                      + "|input_config.datasets.0.dataset|input_config.datasets.0.path",
                  "input_config.input.prompt.input_tokens.mean|input_config.input.synthetic_tokens.mean"
                      + "|input_config.synthetic_input_tokens_mean"
                      + "|input_config.datasets.0.prompts.isl.mean|input_config.datasets.0.prompts.isl.value",
                  "input_config.input.prompt.output_tokens.mean|input_config.input.output_tokens.mean"
                      + "|input_config.output_tokens_mean"
                      + "|input_config.datasets.0.prompts.osl.mean|input_config.datasets.0.prompts.osl.value"))
          .map(REQUESTS, "request_count.avg")
          .map(DURATION_SECONDS, "benchmark_duration.avg")
          .map(PROMPT_TOKENS, "total_isl.avg")
          .map(COMPLETION_TOKENS, "total_osl.avg")
          .map(OUTPUT_TPS, "output_token_throughput.avg")
          .map(TOTAL_TPS, "total_token_throughput.avg")
          .map(REQUESTS_PER_SECOND, "request_throughput.avg")
          .statistics(
              TTFT_SECONDS,
              "time_to_first_token.avg",
              "time_to_first_token.p50",
              "time_to_first_token.*",
              MILLIS)
          .statistics(
              TPOT_SECONDS,
              "inter_token_latency.avg",
              "inter_token_latency.p50",
              "inter_token_latency.*",
              MILLIS);

  static final Mapping SUMMARY =
      Mapping.benchmark("aiperf")
          .identifiedBy(
              TOOL,
              MODEL,
              CONCURRENCY,
              REQUESTS,
              DURATION_SECONDS,
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              OUTPUT_TPS,
              TOTAL_TPS,
              REQUESTS_PER_SECOND,
              REQUEST_RATE,
              TTFT_SECONDS,
              TPOT_SECONDS,
              TIME,
              FAILED_REQUESTS)
          .when("input_config", "request_throughput.unit|error_request_count.unit", "was_cancelled")
          .with(RUN)
          .map(TIME, "max_response_timestamp.avg|end_time")
          .map(FAILED_REQUESTS, "error_request_count.avg")
          .then(Aiperf::addFailures, SUCCESSES);

  static final Mapping GENAI_PERF =
      Mapping.benchmark("genai_perf")
          .identifiedBy(
              TOOL,
              MODEL,
              CONCURRENCY,
              REQUESTS,
              DURATION_SECONDS,
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              OUTPUT_TPS,
              TOTAL_TPS,
              REQUESTS_PER_SECOND,
              REQUEST_RATE,
              TTFT_SECONDS,
              TPOT_SECONDS)
          .when("input_config", "request_throughput.unit")
          .with(RUN);

  private Aiperf() {}

  private static void profilingPhase(Json json, ResultFields values) {
    for (Iterator<Json> phases = json.get(PHASES).items(); phases.hasNext(); ) {
      Json phase = phases.next();
      if ("profiling".equals(phase.get(PHASE_NAME).text())) {
        values.set(CONCURRENCY, phase.get(PHASE_CONCURRENCY).number());
        values.fillIn(REQUEST_RATE, Checked.amount(phase.get(PHASE_RATE).number()));
      }
    }
  }

  /** Each count is left out when it is 0. */
  private static void addFailures(Json json, ResultFields values) {
    double failed = values.failures();
    values.set(FAILED_REQUESTS, failed);
    if (json.has(SUCCESSES) || failed > 0) {
      values.set(REQUESTS, failed + (json.has(SUCCESSES) ? json.get(SUCCESSES).number() : 0));
    }
  }
}
