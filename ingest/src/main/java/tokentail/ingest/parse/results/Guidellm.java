package tokentail.ingest.parse.results;

import static tokentail.events.Field.CACHED_TOKENS;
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
import static tokentail.events.Field.REQUEST_ID;
import static tokentail.events.Field.REQUEST_RATE;
import static tokentail.events.Field.TIME;
import static tokentail.events.Field.TOOL;
import static tokentail.events.Field.TPOT_SECONDS;
import static tokentail.events.Field.TTFT_SECONDS;
import static tokentail.events.Field.WORKLOAD;
import static tokentail.ingest.parse.results.Mapping.MILLIS;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;

/** guidellm's report. Where a path has two places, the second is that of release 0.3. */
final class Guidellm {
  private static final JsonPath FIRST_TYPE = JsonPath.of("benchmarks.0.type_");
  private static final JsonPath STRATEGY = JsonPath.of("config.strategy.type_|args.strategy.type_");
  private static final JsonPath SUCCESSES =
      JsonPath.of("metrics.request_totals.successful|request_totals.successful");
  private static final JsonPath DATA =
      JsonPath.of("request_loader.data|config.requests.data|args.data.0");

  /** From release 0.7, the data is an object among the settings of the whole report. */
  private static final Mapping CONFIGURED =
      Workloads.at(
          "config.spec.data.0.source|config.spec.data.0.path",
          "config.spec.data.0.prompt_tokens",
          "config.spec.data.0.output_tokens");

  private static final Pattern INPUT_LENGTH = Pattern.compile("\\bprompt_tokens\\W{1,4}(\\d{1,9})");
  private static final Pattern OUTPUT_LENGTH =
      Pattern.compile("\\boutput_tokens\\W{1,4}(\\d{1,9})");
  private static final String FIRST_TOKEN = "metrics.time_to_first_token_ms.successful.";

  /** Not time_per_output_token_ms, which includes the wait for the first token. */
  private static final String NEXT_TOKEN = "metrics.inter_token_latency_ms.successful.";

  private static final Mapping REQUEST =
      Mapping.request()
          .identifiedBy(
              TIME,
              REQUEST_ID,
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              CACHED_TOKENS,
              TTFT_SECONDS,
              DURATION_SECONDS,
              DECODE_TPS)
          .map(REQUEST_ID, "request_id")
          .map(TIME, "request_end_time|end_time")
          .map(PROMPT_TOKENS, "prompt_tokens")
          .map(COMPLETION_TOKENS, "output_tokens")
          .map(CACHED_TOKENS, "cached_tokens")
          .map(TTFT_SECONDS, "time_to_first_token_ms", MILLIS)
          .map(DURATION_SECONDS, "request_latency");

  private static final Mapping RUN =
      Mapping.benchmark("guidellm")
          .identifiedBy(
              TOOL,
              MODEL,
              TIME,
              CONCURRENCY,
              REQUESTS,
              FAILED_REQUESTS,
              DURATION_SECONDS,
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              OUTPUT_TPS,
              REQUESTS_PER_SECOND,
              REQUEST_RATE,
              TTFT_SECONDS,
              TPOT_SECONDS)
          .map(MODEL, "config.backend.model|worker.backend_model")
          .map(CONCURRENCY, "config.strategy.streams|args.strategy.streams")
          .map(REQUEST_RATE, "config.strategy.rate|args.strategy.rate")
          .map(TIME, "end_time")
          .map(DURATION_SECONDS, "duration")
          .map(FAILED_REQUESTS, "metrics.request_totals.errored|request_totals.errored")
          .map(OUTPUT_TPS, "metrics.output_tokens_per_second.successful.mean")
          .map(REQUESTS_PER_SECOND, "metrics.requests_per_second.successful.mean")
          .map(PROMPT_TOKENS, "metrics.prompt_token_count.successful.total_sum")
          .map(COMPLETION_TOKENS, "metrics.output_token_count.successful.total_sum")
          .statistics(
              TTFT_SECONDS,
              FIRST_TOKEN + "mean",
              FIRST_TOKEN + "median",
              FIRST_TOKEN + "percentiles.*",
              MILLIS)
          .statistics(
              TPOT_SECONDS,
              NEXT_TOKEN + "mean",
              NEXT_TOKEN + "median",
              NEXT_TOKEN + "percentiles.*",
              MILLIS)
          .then(Guidellm::counts, SUCCESSES, STRATEGY)
          .then(Guidellm::workload, DATA)
          .each("requests.successful", REQUEST)
          .each(
              "requests.errored",
              Mapping.request()
                  .with(REQUEST)
                  .identifiedBy(TIME, REQUEST_ID, PROMPT_TOKENS, FAILED_REQUESTS)
                  .then((json, values) -> values.set(FAILED_REQUESTS, 1)));

  static final Mapping REPORT =
      Mapping.group()
          .identifiedBy()
          .when(json -> "generative_benchmark".equals(json.get(FIRST_TYPE).text()), FIRST_TYPE)
          .then(Guidellm::workload, DATA)
          .with(CONFIGURED)
          .each("benchmarks", RUN);

  private Guidellm() {}

  /** The data is {@code prompt_tokens=256,output_tokens=128} or a data set, perhaps in a list. */
  private static void workload(Json json, ResultFields values) {
    String data = json.get(DATA).text();
    if (data != null) {
      double input = length(INPUT_LENGTH, data);
      String dataSet = input > 0 ? null : data.replaceAll("^\\['|']$", "");
      values.fillIn(WORKLOAD, Workloads.configured(dataSet, input, length(OUTPUT_LENGTH, data)));
    }
  }

  private static double length(Pattern setting, String data) {
    Matcher found = setting.matcher(data);
    return found.find() ? Double.parseDouble(found.group(1)) : Double.NaN;
  }

  private static void counts(Json json, ResultFields values) {
    values.set(REQUESTS, json.get(SUCCESSES).number() + values.get(FAILED_REQUESTS));
    if ("synchronous".equals(json.get(STRATEGY).text())) {
      values.set(CONCURRENCY, 1);
    }
  }
}
