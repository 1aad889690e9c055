package tokentail.ingest.parse.results;

import static tokentail.events.Field.COMPLETION_TOKENS;
import static tokentail.events.Field.CONCURRENCY;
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
import static tokentail.events.Field.TPOT_SECONDS;
import static tokentail.events.Field.TTFT_SECONDS;
import static tokentail.events.Field.WORKLOAD;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tokentail.events.Field;

/** A home-made table with a row for each run. A mean or a percentile tells it from a request. */
final class SummaryRows {
  private static final Map<String, Double> UNITS = Map.of("_ms", Mapping.MILLIS, "_s", 1.0);
  private static final List<String> FIRST_TOKEN = List.of("ttft");
  private static final List<String> NEXT_TOKEN = List.of("tpot", "itl");

  private static final String COUNTS = "total_requests|requests|num_requests|request_count";
  private static final String RATES = "rps|rps_mean|requests_per_second|request_throughput";
  private static final String OUTPUT_RATES =
      "output_tps|output_throughput|output_tokens_per_second";
  private static final String CONCURRENCIES = "concurrency|max_concurrency";

  static final Mapping RUN =
      Mapping.benchmark("summary")
          .identifiedBy(
              TOOL,
              MODEL,
              TAG,
              TIME,
              CONCURRENCY,
              REQUESTS,
              DURATION_SECONDS,
              OUTPUT_TPS,
              REQUESTS_PER_SECOND,
              TTFT_SECONDS)
          .when(
              UNITS.keySet().stream()
                  .map(
                      unit -> keys(FIRST_TOKEN, unit, "mean", "avg", "median", "p50", "p95", "p99"))
                  .collect(Collectors.joining("|")),
              String.join("|", COUNTS, RATES, OUTPUT_RATES, CONCURRENCIES))
          .map(MODEL, "model")
          .map(TAG, "tag|label")
          .map(WORKLOAD, "workload")
          .map(TIME, "timestamp|ts|time")
          .map(CONCURRENCY, CONCURRENCIES)
          .map(REQUEST_RATE, "request_rate")
          .map(DURATION_SECONDS, "duration_s|duration_sec|duration_seconds")
          .map(REQUESTS, COUNTS)
          .map(FAILED_REQUESTS, "error_requests|failed_requests|errors")
          .map(PROMPT_TOKENS, "total_input_tokens|total_prompt_tokens")
          .map(COMPLETION_TOKENS, "total_output_tokens|total_completion_tokens")
          .map(REQUESTS_PER_SECOND, RATES)
          .map(OUTPUT_TPS, OUTPUT_RATES)
          .with(latency(TTFT_SECONDS, FIRST_TOKEN))
          .with(latency(TPOT_SECONDS, NEXT_TOKEN));

  private SummaryRows() {}

  private static Mapping latency(Field field, List<String> names) {
    Mapping steps = Mapping.group();
    new TreeMap<>(UNITS)
        .forEach(
            (unit, divisor) ->
                steps.statistics(
                    field,
                    keys(names, unit, "mean", "avg"),
                    keys(names, unit, "median", "p50"),
                    keys(names, unit, "*"),
                    divisor));
    return steps;
  }

  /** Such as {@code ttft_mean_ms}, {@code mean_ttft_ms} and {@code ttft_ms_mean}. */
  private static String keys(List<String> names, String unit, String... statistics) {
    List<String> keys = new ArrayList<>();
    for (String name : names) {
      for (String statistic : statistics) {
        keys.add(name + "_" + statistic + unit);
        keys.add(statistic + "_" + name + unit);
        keys.add(name + unit + "_" + statistic);
      }
    }
    return String.join("|", keys);
  }
}
