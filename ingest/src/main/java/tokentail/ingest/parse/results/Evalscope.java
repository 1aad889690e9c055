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

import tokentail.events.Field;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;

/** evalscope's {@code benchmark_summary.json}, whose keys have been renamed between releases. */
final class Evalscope {
  private static final String DURATIONS = "Time taken for tests (s)|Test Duration (s)";
  private static final JsonPath INPUT_LENGTH =
      JsonPath.of("Average input tokens per request|Avg Input Tokens");
  private static final JsonPath OUTPUT_LENGTH =
      JsonPath.of("Average output tokens per request|Avg Output Tokens");

  private static final JsonPath SUCCESSES = JsonPath.of("Succeed requests|Success Requests");

  static final Mapping SUMMARY =
      Mapping.benchmark("evalscope")
          .identifiedBy(
              TOOL,
              CONCURRENCY,
              REQUESTS,
              DURATION_SECONDS,
              OUTPUT_TPS,
              REQUESTS_PER_SECOND,
              TTFT_SECONDS)
          .when(DURATIONS, "Succeed requests|Success Requests")
          .map(DURATION_SECONDS, DURATIONS)
          .map(CONCURRENCY, "Number of concurrency|Concurrency")
          .map(REQUEST_RATE, "Request rate (req/s)|Request Rate (req/s)")
          .map(REQUESTS, "Total requests|Total Requests")
          .map(FAILED_REQUESTS, "Failed requests|Failed Requests")
          .map(
              OUTPUT_TPS,
              "Output token throughput (tok/s)|Output Throughput (tok/s)"
                  + "|Throughput(average tokens/s)")
          .map(TOTAL_TPS, "Total token throughput (tok/s)|Total Throughput (tok/s)")
          .map(REQUESTS_PER_SECOND, "Request throughput (req/s)|Req Throughput (req/s)|Average QPS")
          .with(mean(TTFT_SECONDS, "Average time to first token (s)", 1))
          .with(mean(TTFT_SECONDS, "TTFT (ms)|Avg TTFT (ms)", Mapping.MILLIS))
          .with(mean(TPOT_SECONDS, "Average time per output token (s)", 1))
          .with(mean(TPOT_SECONDS, "TPOT (ms)|Avg TPOT (ms)", Mapping.MILLIS))
          .then(Evalscope::lengths, INPUT_LENGTH, OUTPUT_LENGTH, SUCCESSES);

  private Evalscope() {}

  /** The mean lengths are over the requests that succeeded. */
  private static void lengths(Json json, ResultFields values) {
    double input = json.get(INPUT_LENGTH).number();
    double output = json.get(OUTPUT_LENGTH).number();
    values.set(PROMPT_TOKENS, Math.rint(input * json.get(SUCCESSES).number()));
    values.set(COMPLETION_TOKENS, Math.rint(output * json.get(SUCCESSES).number()));
    values.fillIn(WORKLOAD, Workloads.measured(null, input, output));
  }

  private static Mapping mean(Field field, String keys, double divisor) {
    JsonPath path = JsonPath.of(keys);
    return Mapping.group()
        .then(
            (json, values) ->
                values.put(field, Mapping.statisticsOf(json.get(path).number() / divisor)),
            path);
  }
}
