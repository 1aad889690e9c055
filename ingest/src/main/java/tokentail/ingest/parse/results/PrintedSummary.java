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
import static tokentail.events.Field.TOOL;
import static tokentail.events.Field.TOTAL_TPS;
import static tokentail.events.Field.TPOT_SECONDS;
import static tokentail.events.Field.TTFT_SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tokentail.ingest.parse.engine.Verdict;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Checked;
import tokentail.ingest.parse.text.Line;

/**
 * The summary that vLLM's and SGLang's serving benchmarks print.
 *
 * <pre>
 * ============ Serving Benchmark Result ============
 * Successful requests:                     400
 * ==================================================
 * </pre>
 */
final class PrintedSummary {
  private static final JsonPath SUCCESSES = JsonPath.of("successful_requests");
  private static final String ONLY_SGLANG = "total_generated_tokens_retokenized";
  private static final List<String> DATA_ARGUMENTS =
      List.of("dataset_name", "random_input_len", "random_output_len", "sharegpt_output_len");

  /** vLLM's general options, which override those of the data set after it has printed them all. */
  private static final Map<String, List<String>> OVERRIDES =
      Map.of(
          "input_len",
          List.of("random_input_len"),
          "output_len",
          List.of("random_output_len", "sharegpt_output_len"));

  private static final Pattern ARGUMENT =
      Pattern.compile(
          "[( ](model|input_len|output_len|"
              + String.join("|", DATA_ARGUMENTS)
              + ")=(?:'([^']*)'|(\\d+))");

  private static final Mapping VLLM = mapping("vllm_bench_serve");
  private static final Mapping SGLANG = mapping("sglang_bench_serving");
  private static final Schema KEYS =
      Schema.of(Stream.concat(VLLM.paths().stream(), Stream.of(JsonPath.of(ONLY_SGLANG))).toList());

  private final Figures figures;
  private final Formats formats;
  private final Tables.Target target;

  PrintedSummary(JsonNode state, Formats formats, Tables.Target target) {
    figures = new Figures("printed", KEYS, state);
    this.formats = formats;
    this.target = target;
  }

  Verdict read(String prefix, Line line, long offset) {
    if (line.peek() == '=' && line.contains(" Serving Benchmark Result ")) {
      finish();
      figures.begin(prefix, offset);
      return Verdict.PART;
    }
    if (figures.begun() && !prefix.equals(figures.prefix)) {
      return Verdict.FOREIGN;
    }
    if (figures.begun() && line.startsWith("==========")) {
      return finish();
    }
    if (line.startsWith("Namespace(")
        || line.startsWith("TrafficArgs(")
        || line.startsWith("benchmark_args=")) {
      finish();
      readArguments(line.excerpt());
      return Verdict.FOREIGN; // Any program may print this.
    }
    // Older releases of vLLM print these two only before the run.
    return figures.begun()
            || line.startsWith("Traffic request rate:")
            || line.startsWith("Maximum request concurrency:")
        ? readFigure(line)
        : Verdict.FOREIGN;
  }

  /** Gives the summary, even if its last line was not kept. */
  Verdict finish() {
    if (!figures.begun()) {
      return Verdict.FOREIGN;
    }
    return figures.finish(figures.values.containsKey(ONLY_SGLANG) ? SGLANG : VLLM, formats, target);
  }

  void save(ObjectNode state) {
    figures.save(state);
  }

  private void readArguments(String text) {
    figures.clear();
    Map<String, String> arguments = new HashMap<>();
    for (Matcher found = ARGUMENT.matcher(text); found.find(); ) {
      arguments.put(found.group(1), found.group(found.group(2) != null ? 2 : 3));
    }
    OVERRIDES.forEach(
        (general, overridden) -> {
          String value = arguments.remove(general);
          if (value != null) {
            overridden.forEach(key -> arguments.put(key, value));
          }
        });
    arguments.forEach((key, value) -> figures.put(key, Checked.text(value)));
  }

  private Verdict readFigure(Line line) {
    int colon = line.indexOf(":", 80);
    if (colon < 0) {
      return Verdict.FOREIGN;
    }
    String key = Cells.key(line.part(line.at(), colon).excerpt());
    if (!figures.takes(key) || key.equals("model") || DATA_ARGUMENTS.contains(key)) {
      return Verdict.FOREIGN;
    }
    figures.put(
        key,
        CellNumbers.plain(
            line.part(colon + 1, line.end()).excerpt().strip(), key, ',', advice -> {}));
    return Verdict.PART;
  }

  private static Mapping mapping(String tool) {
    return Mapping.benchmark(tool)
        .identifiedBy(
            TOOL,
            CONCURRENCY,
            REQUESTS,
            DURATION_SECONDS,
            OUTPUT_TPS,
            REQUESTS_PER_SECOND,
            TTFT_SECONDS)
        .when("successful_requests", "request_throughput_req_s|output_token_throughput_tok_s")
        .map(MODEL, "model")
        .map(
            CONCURRENCY,
            "maximum_request_concurrency|max_request_concurrency|max_reqeuest_concurrency")
        .map(REQUEST_RATE, "request_rate_configured_rps|traffic_request_rate")
        .map(FAILED_REQUESTS, "failed_requests")
        .then(
            (json, values) ->
                values.set(REQUESTS, json.get(SUCCESSES).number() + values.failures()),
            SUCCESSES)
        .map(DURATION_SECONDS, "benchmark_duration_s")
        .map(PROMPT_TOKENS, "total_input_tokens")
        .map(COMPLETION_TOKENS, "total_generated_tokens")
        .map(REQUESTS_PER_SECOND, "request_throughput_req_s")
        .map(OUTPUT_TPS, "output_token_throughput_tok_s")
        .map(TOTAL_TPS, "total_token_throughput_tok_s")
        .statistics(
            TTFT_SECONDS, "mean_ttft_ms", "median_ttft_ms|p50_ttft_ms", "*_ttft_ms", Mapping.MILLIS)
        .statistics(
            TPOT_SECONDS, "mean_tpot_ms", "median_tpot_ms|p50_tpot_ms", "*_tpot_ms", Mapping.MILLIS)
        .with(ServingBench.WORKLOADS);
  }
}
