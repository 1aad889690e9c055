package tokentail.ingest.parse.results;

import static tokentail.events.Field.CONCURRENCY;
import static tokentail.events.Field.FAILED_REQUESTS;
import static tokentail.events.Field.MODEL;
import static tokentail.events.Field.OUTPUT_TPS;
import static tokentail.events.Field.REQUESTS;
import static tokentail.events.Field.REQUESTS_PER_SECOND;
import static tokentail.events.Field.TIME;
import static tokentail.events.Field.TOOL;
import static tokentail.events.Field.TTFT_SECONDS;

/** llmperf's summary. Its individual responses read as {@link HomeMade} requests. */
final class Llmperf {
  /** It has no TPOT: llmperf's inter-token latency includes the wait for the first token. */
  static final Mapping SUMMARY =
      Mapping.benchmark("llmperf")
          .identifiedBy(
              TOOL,
              MODEL,
              TIME,
              CONCURRENCY,
              REQUESTS,
              FAILED_REQUESTS,
              OUTPUT_TPS,
              REQUESTS_PER_SECOND,
              TTFT_SECONDS)
          .when("results_num_requests_started")
          .map(MODEL, "model")
          .with(Workloads.at("dataset_name", "mean_input_tokens", "mean_output_tokens"))
          .map(TIME, "timestamp")
          .map(CONCURRENCY, "num_concurrent_requests")
          .map(REQUESTS, "results_num_requests_started")
          .map(FAILED_REQUESTS, "results_number_errors")
          .map(OUTPUT_TPS, "results_mean_output_throughput_token_per_s")
          .map(REQUESTS_PER_SECOND, "results_num_completed_requests_per_min", 60)
          .statistics(
              TTFT_SECONDS,
              "results_ttft_s_mean",
              "results_ttft_s_quantiles_p50",
              "results_ttft_s_quantiles_*",
              1);

  private Llmperf() {}
}
