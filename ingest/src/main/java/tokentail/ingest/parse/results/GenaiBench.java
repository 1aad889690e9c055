package tokentail.ingest.parse.results;

import static tokentail.events.Field.COMPLETION_TOKENS;
import static tokentail.events.Field.CONCURRENCY;
import static tokentail.events.Field.DURATION_SECONDS;
import static tokentail.events.Field.FAILED_REQUESTS;
import static tokentail.events.Field.OUTPUT_TPS;
import static tokentail.events.Field.PROMPT_TOKENS;
import static tokentail.events.Field.REQUESTS;
import static tokentail.events.Field.REQUESTS_PER_SECOND;
import static tokentail.events.Field.TOOL;
import static tokentail.events.Field.TOTAL_TPS;
import static tokentail.events.Field.TPOT_SECONDS;
import static tokentail.events.Field.TTFT_SECONDS;
import static tokentail.events.Field.WORKLOAD;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;

/**
 * genai-bench's file for one run. It names the unit of its latencies, which is seconds by default.
 */
final class GenaiBench {
  private static final String TOTALS = "aggregated_metrics.";
  private static final String FIRST_TOKEN = TOTALS + "stats.ttft.";
  private static final String NEXT_TOKEN = TOTALS + "stats.tpot.";
  private static final JsonPath UNIT = JsonPath.of("_time_unit");
  private static final JsonPath SCENARIO = JsonPath.of(TOTALS + "scenario");
  private static final JsonPath ERROR = JsonPath.of("error_code", JsonPath.Keep.PRESENCE);
  private static final Pattern FIXED_LENGTHS = Pattern.compile("D\\((\\d{1,9}), ?(\\d{1,9})\\)");

  static final Mapping IN_MILLIS =
      run(Mapping.MILLIS).when(json -> "ms".equals(json.get(UNIT).text()), UNIT);
  static final Mapping IN_SECONDS = run(1);

  private GenaiBench() {}

  private static Mapping run(double perSecond) {
    return Mapping.benchmark("genai_bench")
        .identifiedBy(TOOL, CONCURRENCY, REQUESTS, DURATION_SECONDS, OUTPUT_TPS, TTFT_SECONDS)
        .when(TOTALS + "num_completed_requests", TOTALS + "num_concurrency")
        .map(CONCURRENCY, TOTALS + "num_concurrency")
        .map(REQUESTS, TOTALS + "num_requests")
        .map(FAILED_REQUESTS, TOTALS + "num_error_requests")
        .map(DURATION_SECONDS, TOTALS + "run_duration")
        .map(PROMPT_TOKENS, TOTALS + "stats.num_input_tokens.sum")
        .map(COMPLETION_TOKENS, TOTALS + "stats.num_output_tokens.sum")
        .map(OUTPUT_TPS, TOTALS + "mean_output_throughput_tokens_per_s")
        .map(TOTAL_TPS, TOTALS + "mean_total_tokens_throughput_tokens_per_s")
        .map(REQUESTS_PER_SECOND, TOTALS + "requests_per_second")
        .statistics(
            TTFT_SECONDS, FIRST_TOKEN + "mean", FIRST_TOKEN + "p50", FIRST_TOKEN + "*", perSecond)
        .statistics(
            TPOT_SECONDS, NEXT_TOKEN + "mean", NEXT_TOKEN + "p50", NEXT_TOKEN + "*", perSecond)
        .then(GenaiBench::workload, SCENARIO)
        .each(
            "individual_request_metrics",
            Mapping.request()
                .identifiedBy(
                    PROMPT_TOKENS,
                    COMPLETION_TOKENS,
                    TTFT_SECONDS,
                    DURATION_SECONDS,
                    FAILED_REQUESTS)
                .map(PROMPT_TOKENS, "num_input_tokens")
                .map(COMPLETION_TOKENS, "num_output_tokens")
                .map(TTFT_SECONDS, "ttft", perSecond)
                .map(DURATION_SECONDS, "e2e_latency", perSecond)
                .then(
                    (json, values) -> values.set(FAILED_REQUESTS, json.has(ERROR) ? 1 : 0), ERROR));
  }

  /**
   * A scenario is {@code D(100,20)} for fixed lengths, or a distribution such as {@code
   * N(480,240)/(300,150)}.
   */
  private static void workload(Json json, ResultFields values) {
    String scenario = json.get(SCENARIO).text();
    Matcher fixed = FIXED_LENGTHS.matcher(String.valueOf(scenario));
    if (fixed.matches()) {
      double input = Double.parseDouble(fixed.group(1));
      values.fillIn(
          WORKLOAD, Workloads.configured(null, input, Double.parseDouble(fixed.group(2))));
    } else if (scenario != null && scenario.matches("[\\w(),/]{1,80}")) {
      values.fillIn(WORKLOAD, scenario);
    }
  }
}
