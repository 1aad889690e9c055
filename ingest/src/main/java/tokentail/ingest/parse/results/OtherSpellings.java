package tokentail.ingest.parse.results;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tokentail.events.Field;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.text.Checked;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Statuses;

/**
 * The keys that a request record gained after its identity was fixed: camelCase, OpenTelemetry's
 * {@code gen_ai.*}, and a status. They fill only fields that the first keys left empty.
 */
final class OtherSpellings {
  static final String STATUS_KEYS =
      "status|status_code|statusCode|http_status|httpStatus|http_status_code|http_code|response_code";

  /** With no divisor, a time's unit is the source's setting. */
  private record Spelling(Field field, JsonPath path, double divisor) {}

  private static final List<Spelling> SPELLINGS =
      Stream.of(
              seconds(Field.TTFT_SECONDS, "ttft", "timeToFirstToken"),
              seconds(
                  Field.DURATION_SECONDS,
                  "total",
                  "duration",
                  "latency",
                  "e2e",
                  "e2eLatency",
                  "endToEndLatency",
                  "elapsed",
                  "wall",
                  "totalTime"),
              seconds(Field.QUEUE_SECONDS, "queueTime", "queue"),
              List.of(
                  plain(Field.QUEUE_SECONDS, "queue_seconds|queue_s"),
                  new Spelling(Field.QUEUE_SECONDS, JsonPath.of("queue_ms"), Mapping.MILLIS),
                  plain(
                      Field.PROMPT_TOKENS,
                      "promptTokens|inputTokens|inTokens|inputLen|promptLen|usage.promptTokens|usage.inputTokens|usage.input_tokens"
                          + "|input_token_count|prompt_token_count|num_input_tokens|num_prompt_tokens"),
                  plain(
                      Field.COMPLETION_TOKENS,
                      "completionTokens|outputTokens|outTokens|genTokens|generatedTokens|newTokens|outputLen|usage.completionTokens|usage.outputTokens|usage.output_tokens"
                          + "|output_token_count|completion_token_count|generated_token_count|num_output_tokens"
                          + "|num_completion_tokens|num_generated_tokens"),
                  plain(Field.CACHED_TOKENS, "cachedTokens|usage.promptTokensDetails.cachedTokens"),
                  plain(Field.PREFILL_TPS, "prefillTps"),
                  plain(Field.DECODE_TPS, "decodeTps|genTps"),
                  plain(Field.REQUEST_ID, "requestId|requestID|reqId"),
                  plain(Field.FINISH_REASON, "finishReason")))
          .flatMap(List::stream)
          .toList();

  /** The {@code latency} names are those of vLLM's and SGLang's spans. */
  private static final List<Spelling> GEN_AI =
      List.of(
          genAi(Field.PROMPT_TOKENS, "usage.input_tokens", "usage.prompt_tokens"),
          genAi(Field.COMPLETION_TOKENS, "usage.output_tokens", "usage.completion_tokens"),
          genAi(Field.CACHED_TOKENS, "usage.cache_read.input_tokens"),
          genAi(
              Field.TTFT_SECONDS,
              "response.time_to_first_chunk",
              "server.time_to_first_token",
              "client.operation.time_to_first_chunk",
              "latency.time_to_first_token"),
          genAi(
              Field.DURATION_SECONDS,
              "server.request.duration",
              "client.operation.duration",
              "latency.e2e"),
          genAi(Field.QUEUE_SECONDS, "latency.time_in_queue"),
          // A failed request has no response, and must count under the same model as the others.
          genAi(Field.MODEL, "request.model", "response.model"),
          genAi(Field.REQUEST_ID, "response.id", "request.id"),
          genAi(Field.FINISH_REASON, "response.finish_reasons.0", "response.finish_reasons"));

  private static final JsonPath STATUS = JsonPath.of(STATUS_KEYS);
  private static final JsonPath HTTP_STATUS =
      JsonPath.attribute("http.response.status_code", "http.status_code");
  private static final JsonPath SPAN_STATUS = JsonPath.of("status.status_code|status.code");
  private static final JsonPath ERROR_TYPE = JsonPath.attribute("error.type");
  private static final JsonPath ERROR =
      JsonPath.of("errorMessage|errorMsg|errorCode", JsonPath.Keep.PRESENCE);
  static final JsonPath SUCCESS = JsonPath.of("ok|success");
  private static final JsonPath FAILED = JsonPath.of("failed");
  private static final JsonPath START = JsonPath.of("start_time|startTime|startTimeUnixNano");
  private static final JsonPath END = JsonPath.of("end_time|endTime|endTimeUnixNano");

  private OtherSpellings() {}

  static JsonPath[] paths() {
    return Stream.concat(
            Stream.concat(SPELLINGS.stream(), GEN_AI.stream()).map(Spelling::path),
            Stream.of(
                STATUS, HTTP_STATUS, SPAN_STATUS, ERROR_TYPE, ERROR, FAILED, SUCCESS, START, END))
        .toArray(JsonPath[]::new);
  }

  /** The keys whose text is copied. */
  static Stream<String> textKeys() {
    return Stream.concat(SPELLINGS.stream(), GEN_AI.stream())
        .filter(spelling -> spelling.field().kind == Field.Kind.TEXT)
        .flatMap(spelling -> spelling.path().topLevelKeys());
  }

  /** {@code hasError} says that one of the first keys tells of a failure. */
  static void read(Json json, ResultFields values, boolean hasError) {
    Map<Field, Object> found = new EnumMap<>(Field.class);
    fill(GEN_AI, json, values, found);
    boolean genAi = !found.isEmpty();
    boolean usage =
        found.containsKey(Field.COMPLETION_TOKENS) || found.containsKey(Field.PROMPT_TOKENS);
    fill(SPELLINGS, json, values, found);
    if (genAi) {
      spanTimes(json, values, found);
    }
    Predicate<Field> has = field -> values.has(field) || found.containsKey(field);
    // In a source that the user calls traffic, a status and a duration are enough.
    boolean answered =
        values.live
            && has.test(Field.DURATION_SECONDS)
            && (json.has(STATUS) || json.has(HTTP_STATUS));
    boolean signs =
        answered
            || Stream.of(
                    Field.TTFT_SECONDS,
                    Field.PROMPT_TOKENS,
                    Field.COMPLETION_TOKENS,
                    Field.TAG,
                    Field.WORKLOAD)
                .anyMatch(has)
            || (has.test(Field.DURATION_SECONDS)
                && (has.test(Field.MODEL) || has.test(Field.REQUEST_ID)))
            || (has.test(Field.MODEL) && (genAi || values.live || has.test(Field.REQUEST_ID)));
    if (signs && !values.has(Field.FAILED_REQUESTS) && (hasError || failed(json))) {
      found.put(Field.FAILED_REQUESTS, 1.0);
    }
    if (Statuses.isClientError(json.get(STATUS).text())
        || Statuses.isClientError(json.get(HTTP_STATUS).text())) {
      values.fillIn(Field.CLIENT_ERROR, true);
    }
    if (HomeMade.isRequest(values)) {
      values.addLater(found);
    } else {
      found.forEach(values::put);
      values.surelyARequest = usage || answered;
    }
  }

  private static boolean failed(Json json) {
    return Statuses.isFailure(json.get(STATUS).text())
        || Statuses.isFailure(json.get(HTTP_STATUS).text())
        || Statuses.isFailure(json.get(SPAN_STATUS).text())
        || json.get(SPAN_STATUS).number() == 2 // OTLP's number for an error.
        || json.get(ERROR_TYPE).isSomething()
        || json.get(ERROR).isSomething()
        || json.get(SUCCESS).number() == 0
        || json.get(FAILED).isTrue();
  }

  private static void spanTimes(Json json, ResultFields values, Map<Field, Object> found) {
    long start = json.get(START).time(values.dates);
    long end = json.get(END).time(values.dates);
    if (end != Dates.NONE && !values.has(Field.TIME)) {
      found.put(Field.TIME, end);
    }
    if (start != Dates.NONE && end >= start && !values.has(Field.DURATION_SECONDS)) {
      found.putIfAbsent(Field.DURATION_SECONDS, (end - start) / 1000.0);
    }
  }

  private static void fill(
      List<Spelling> spellings, Json json, ResultFields values, Map<Field, Object> found) {
    for (Spelling spelling : spellings) {
      Field field = spelling.field();
      if (!values.has(field) && !found.containsKey(field)) {
        Json at = json.get(spelling.path());
        double divisor =
            Double.isNaN(spelling.divisor()) ? 1 / values.bareUnitSeconds : spelling.divisor();
        Object value =
            field.kind == Field.Kind.TEXT
                ? Checked.text(at.text())
                : Checked.amount(at.number() / divisor);
        if (value != null) {
          found.put(field, value);
        }
      }
    }
  }

  private static Spelling plain(Field field, String paths) {
    return new Spelling(field, JsonPath.of(paths), 1);
  }

  private static Spelling genAi(Field field, String... names) {
    return new Spelling(
        field,
        JsonPath.attribute(Stream.of(names).map(name -> "gen_ai." + name).toArray(String[]::new)),
        1);
  }

  private static List<Spelling> seconds(Field field, String... names) {
    List<Spelling> spellings = new ArrayList<>();
    for (String name : names) {
      if (!name.equals(name.toLowerCase(Locale.ROOT))) { // One word is the same in either case.
        spellings.add(new Spelling(field, JsonPath.of(name), Double.NaN));
      }
      spellings.add(plain(field, name + "S|" + name + "Sec|" + name + "Seconds"));
      spellings.add(new Spelling(field, JsonPath.of(name + "Ms"), Mapping.MILLIS));
    }
    return spellings;
  }
}
