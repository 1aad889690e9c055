package tokentail.ingest.parse.results;

import static tokentail.events.Field.CACHED_TOKENS;
import static tokentail.events.Field.COMPLETION_TOKENS;
import static tokentail.events.Field.CONCURRENCY;
import static tokentail.events.Field.DECODE_TPS;
import static tokentail.events.Field.DURATION_SECONDS;
import static tokentail.events.Field.EXTRA;
import static tokentail.events.Field.FAILED_REQUESTS;
import static tokentail.events.Field.FINISH_REASON;
import static tokentail.events.Field.MODEL;
import static tokentail.events.Field.PREFILL_TPS;
import static tokentail.events.Field.PROMPT_TOKENS;
import static tokentail.events.Field.REQUESTS;
import static tokentail.events.Field.REQUEST_ID;
import static tokentail.events.Field.TAG;
import static tokentail.events.Field.TIME;
import static tokentail.events.Field.TOOL;
import static tokentail.events.Field.TTFT_SECONDS;
import static tokentail.events.Field.WORKLOAD;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import tokentail.events.Field;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.text.Checked;

/** What people's own scripts write: requests, prefill and generation rates, concurrency sweeps. */
final class HomeMade {
  private static final String TIMES = "timestamp|ts|time";
  private static final String PP_TOKENS = "pp_tokens|prompt_tokens";
  private static final String TG_TOKENS = "tg_tokens|gen_tokens|completion_tokens";
  private static final Set<String> NOT_EXTRA =
      Set.of(
          String.join("|", TIMES, PP_TOKENS, TG_TOKENS, "pp_tps|tg_tps|tag|label|model")
              .split("\\|", -1));
  private static final List<JsonPath> ERRORS =
      Stream.of("error", "err", "error_message", "error_msg")
          .map(key -> JsonPath.of(key, JsonPath.Keep.PRESENCE))
          .toList();
  private static final JsonPath ERROR_CODE = JsonPath.of("error_code");
  private static final JsonPath REQUEST_IDS = JsonPath.of("request_id|req_id");
  private static final JsonPath LEVEL_REQUESTS = JsonPath.of("per");
  private static final Field[] REQUEST_IDENTITY = {
    MODEL,
    TIME,
    TAG,
    WORKLOAD,
    CONCURRENCY,
    REQUEST_ID,
    PROMPT_TOKENS,
    COMPLETION_TOKENS,
    CACHED_TOKENS,
    TTFT_SECONDS,
    DURATION_SECONDS,
    PREFILL_TPS,
    DECODE_TPS,
    FINISH_REASON,
    FAILED_REQUESTS
  };

  /** One spelling of a duration. With no divisor, its unit is the source's setting. */
  private record Spelling(JsonPath path, double divisor) {}

  /** Rates such as tps or throughput are never taken: they include the wait for the first token. */
  static final Mapping REQUEST =
      Mapping.request()
          .identifiedBy(REQUEST_IDENTITY)
          .with(seconds(TTFT_SECONDS, "ttft", "time_to_first_token"))
          .with(
              seconds(
                  DURATION_SECONDS,
                  "total",
                  "duration",
                  "latency",
                  "e2e",
                  "e2e_latency",
                  "end_to_end_latency",
                  "elapsed",
                  "wall",
                  "total_time"))
          .map(
              PROMPT_TOKENS,
              "prompt_tokens|input_tokens|in_tokens|input_len|prompt_len|number_input_tokens"
                  + "|usage.prompt_tokens")
          .map(
              COMPLETION_TOKENS,
              "completion_tokens|output_tokens|out_tokens|gen_tokens|generated_tokens|new_tokens"
                  + "|output_len|number_output_tokens|usage.completion_tokens|tokens")
          .map(CACHED_TOKENS, "cached_tokens|usage.prompt_tokens_details.cached_tokens")
          .map(PREFILL_TPS, "prefill_tps")
          .map(DECODE_TPS, "decode_tps|gen_tps")
          .map(REQUEST_ID, "request_id|req_id|id")
          .map(FINISH_REASON, "finish_reason|finish")
          .map(TAG, "tag|label")
          .map(MODEL, "model")
          .map(WORKLOAD, "workload")
          .map(CONCURRENCY, "concurrency")
          .map(TIME, TIMES)
          .then(
              HomeMade::failure,
              Stream.concat(
                      ERRORS.stream(), Stream.of(ERROR_CODE, OtherSpellings.SUCCESS, REQUEST_IDS))
                  .toArray(JsonPath[]::new))
          .then(
              (json, values) -> OtherSpellings.read(json, values, hasError(json)),
              OtherSpellings.paths())
          .eventIf(HomeMade::isRequest);

  static final Mapping PP_TG =
      Mapping.benchmark("pp_tg")
          .identifiedBy(
              TOOL,
              MODEL,
              TIME,
              TAG,
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              PREFILL_TPS,
              DECODE_TPS,
              EXTRA)
          .when("pp_tps|tg_tps")
          .map(PREFILL_TPS, "pp_tps")
          .map(DECODE_TPS, "tg_tps")
          .map(PROMPT_TOKENS, PP_TOKENS)
          .map(COMPLETION_TOKENS, TG_TOKENS)
          .map(TAG, "tag|label")
          .map(MODEL, "model")
          .map(TIME, TIMES)
          .map(WORKLOAD, "workload")
          .then(
              (json, values) ->
                  values.fillIn(
                      WORKLOAD,
                      Workloads.measured(
                          null, values.get(PROMPT_TOKENS), values.get(COMPLETION_TOKENS))))
          .then(HomeMade::otherNumbers);

  private static final Mapping LEVEL =
      Mapping.benchmark("sweep")
          .identifiedBy(
              TOOL,
              CONCURRENCY,
              REQUESTS,
              DURATION_SECONDS,
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              PREFILL_TPS,
              DECODE_TPS)
          .when("n", "per")
          .map(CONCURRENCY, "n")
          .map(DURATION_SECONDS, "wall_s")
          .map(PROMPT_TOKENS, "total_in")
          .map(COMPLETION_TOKENS, "total_out")
          .map(PREFILL_TPS, "agg_prefill_tps")
          .map(DECODE_TPS, "agg_decode_tps")
          .then(
              (json, values) -> values.set(REQUESTS, (double) json.get(LEVEL_REQUESTS).size()),
              LEVEL_REQUESTS)
          .each("per", REQUEST);

  static final Mapping SWEEP =
      Mapping.group()
          .identifiedBy(MODEL, TAG)
          .when("concurrency.0.n", "concurrency.0.per")
          .map(MODEL, "model")
          .map(TAG, "tag|label")
          .map(WORKLOAD, "workload")
          .each("concurrency", LEVEL)
          .each(
              "niah",
              Mapping.request()
                  .identifiedBy(REQUEST_IDENTITY)
                  .with(REQUEST)
                  .constant(WORKLOAD, "niah")
                  .eventIf(HomeMade::isRequest));

  private HomeMade() {}

  private static Mapping seconds(Field field, String... names) {
    List<Spelling> spellings = new ArrayList<>();
    for (String name : names) {
      if (!name.equals("total")) { // By itself, that is more often a count.
        spellings.add(new Spelling(JsonPath.of(name), Double.NaN));
      }
      spellings.add(
          new Spelling(JsonPath.of(name + "_s|" + name + "_sec|" + name + "_seconds"), 1));
      spellings.add(new Spelling(JsonPath.of(name + "_ms"), Mapping.MILLIS));
    }
    BiConsumer<Json, ResultFields> firstFound =
        (json, values) -> {
          for (int i = 0; i < spellings.size() && !values.has(field); i++) {
            Spelling spelling = spellings.get(i);
            double divisor =
                Double.isNaN(spelling.divisor()) ? 1 / values.bareUnitSeconds : spelling.divisor();
            values.set(field, json.get(spelling.path()).number() / divisor);
          }
        };
    return Mapping.group()
        .then(firstFound, spellings.stream().map(Spelling::path).toArray(JsonPath[]::new));
  }

  /** An error alone could be any program's log line, so it needs another sign of a request. */
  private static void failure(Json json, ResultFields values) {
    if (hasError(json)
        && (json.has(REQUEST_IDS)
            || Stream.of(
                    TTFT_SECONDS, DURATION_SECONDS, PROMPT_TOKENS, COMPLETION_TOKENS, TAG, WORKLOAD)
                .anyMatch(values::has))) {
      values.set(FAILED_REQUESTS, 1);
    }
  }

  private static boolean hasError(Json json) {
    return json.has(ERROR_CODE)
        || json.get(OtherSpellings.SUCCESS).isFalse()
        || ERRORS.stream().anyMatch(path -> json.get(path).isSomething());
  }

  static boolean isRequest(ResultFields values) {
    return values.surelyARequest
        || values.has(TTFT_SECONDS)
        || values.has(FAILED_REQUESTS)
        || (values.has(DURATION_SECONDS) && values.has(COMPLETION_TOKENS));
  }

  private static void otherNumbers(Json json, ResultFields values) {
    Map<String, Double> extra = new LinkedHashMap<>();
    json.topLevelNumbers().entrySet().stream()
        .filter(number -> !NOT_EXTRA.contains(number.getKey()))
        .limit(Checked.MOST_EXTRAS)
        .forEachOrdered(number -> extra.put(number.getKey(), number.getValue()));
    values.setExtra(extra);
  }
}
