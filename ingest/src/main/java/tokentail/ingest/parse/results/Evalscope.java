package tokentail.ingest.parse.results;

import static tokentail.ingest.parse.results.Field.CONCURRENCY;
import static tokentail.ingest.parse.results.Field.DURATION;
import static tokentail.ingest.parse.results.Field.FAILED;
import static tokentail.ingest.parse.results.Field.OUTPUT_TPS;
import static tokentail.ingest.parse.results.Field.REQUESTS;
import static tokentail.ingest.parse.results.Field.REQUESTS_PER_SECOND;
import static tokentail.ingest.parse.results.Field.REQUEST_RATE;
import static tokentail.ingest.parse.results.Field.TOOL;
import static tokentail.ingest.parse.results.Field.TOTAL_TPS;
import static tokentail.ingest.parse.results.Field.TPOT;
import static tokentail.ingest.parse.results.Field.TTFT;
import static tokentail.ingest.parse.results.Field.WORKLOAD;

import tokentail.ingest.parse.json.JsonPath;

/** evalscope's {@code benchmark_summary.json}, whose keys have been renamed between releases. */
final class Evalscope {
  private static final String DURATIONS = "Time taken for tests (s)|Test Duration (s)";
  private static final JsonPath INPUT_LENGTH =
      JsonPath.of("Average input tokens per request|Avg Input Tokens");
  private static final JsonPath OUTPUT_LENGTH =
      JsonPath.of("Average output tokens per request|Avg Output Tokens");

  static final Mapping SUMMARY =
      Mapping.benchmark("evalscope")
          .identifiedBy(
              TOOL, CONCURRENCY, REQUESTS, DURATION, OUTPUT_TPS, REQUESTS_PER_SECOND, TTFT)
          .when(DURATIONS, "Succeed requests|Success Requests")
          .map(DURATION, DURATIONS)
          .map(CONCURRENCY, "Number of concurrency|Concurrency")
          .map(REQUEST_RATE, "Request rate (req/s)|Request Rate (req/s)")
          .map(REQUESTS, "Total requests|Total Requests")
          .map(FAILED, "Failed requests|Failed Requests")
          .map(
              OUTPUT_TPS,
              "Output token throughput (tok/s)|Output Throughput (tok/s)"
                  + "|Throughput(average tokens/s)")
          .map(TOTAL_TPS, "Total token throughput (tok/s)|Total Throughput (tok/s)")
          .map(REQUESTS_PER_SECOND, "Request throughput (req/s)|Req Throughput (req/s)|Average QPS")
          .with(mean(TTFT, "Average time to first token (s)", 1))
          .with(mean(TTFT, "TTFT (ms)|Avg TTFT (ms)", Mapping.MILLIS))
          .with(mean(TPOT, "Average time per output token (s)", 1))
          .with(mean(TPOT, "TPOT (ms)|Avg TPOT (ms)", Mapping.MILLIS))
          .then(
              (json, values) ->
                  values.fillIn(
                      WORKLOAD,
                      Workloads.measured(
                          null, json.get(INPUT_LENGTH).number(), json.get(OUTPUT_LENGTH).number())),
              INPUT_LENGTH,
              OUTPUT_LENGTH);

  private Evalscope() {}

  private static Mapping mean(Field field, String keys, double divisor) {
    JsonPath path = JsonPath.of(keys);
    return Mapping.group()
        .then(
            (json, values) ->
                values.put(field, Mapping.statisticsOf(json.get(path).number() / divisor)),
            path);
  }
}
