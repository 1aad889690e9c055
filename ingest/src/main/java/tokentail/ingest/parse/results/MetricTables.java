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

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import tokentail.ingest.parse.engine.Verdict;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Line;

/**
 * The CSV of genai-perf and aiperf: a table of distributions, and then one of single values.
 * Nothing marks its end, so the run is given at the next run's header, or when the file ends or
 * goes still.
 *
 * <pre>
 * Metric,avg,min,max,p99
 * Time To First Token (ms),"1,210.50",240.00,"3,400.00","3,350.00"
 *
 * Metric,Value
 * Request Throughput (per sec),7.50
 * </pre>
 */
final class MetricTables {
  private static final String RATE = "request_throughput_value";
  private static final JsonPath SUCCESSES = JsonPath.of("request_count_value");
  private static final JsonPath INPUT_LENGTH =
      JsonPath.of("input_sequence_length_avg|num_input_token_avg");
  private static final JsonPath OUTPUT_LENGTH =
      JsonPath.of("output_sequence_length_avg|num_output_token_avg");
  private static final Set<String> HEADINGS =
      Set.of("metric", "avg", "p50", "p90", "p95", "p99", "value");

  private static final Set<String> LATENCIES = Set.of("time_to_first_token", "inter_token_latency");

  /** How many places the point moves left for seconds. */
  private static final Map<String, Integer> UNITS =
      Map.of("s", 0, "sec", 0, "ms", 3, "us", 6, "ns", 9);

  private static final Mapping GENAI_PERF = mapping("genai_perf");
  private static final Mapping AIPERF = mapping("aiperf");
  private static final Schema KEYS = Schema.of(AIPERF.paths());

  private final Figures figures;
  private final Formats formats;
  private final Tables.Target target;
  private final Consumer<String> advice;
  private final List<String> columns = new ArrayList<>();
  private char separator;
  private boolean aiperf;

  MetricTables(JsonNode state, Formats formats, Tables.Target target, Consumer<String> advice) {
    figures = new Figures("metrics", KEYS, state);
    this.formats = formats;
    this.target = target;
    this.advice = advice;
    JsonNode saved = state.path("metrics_header");
    saved.path("columns").forEach(name -> columns.add(name.asText()));
    separator = (saved.path("separator").asText() + ",").charAt(0);
    aiperf = saved.path("aiperf").asBoolean();
  }

  Verdict read(String prefix, Line line, long offset) {
    boolean mayBeHeader = line.contains("etric") || line.contains("ETRIC");
    if (!figures.begun() && !mayBeHeader) {
      return Verdict.FOREIGN;
    }
    String text = line.excerpt();
    if (mayBeHeader && readHeader(prefix, text, offset)) {
      return Verdict.PART;
    }
    Cells row = figures.begun() ? Cells.of(text, separator) : null;
    return row == null || row.open() || row.texts().size() < 2
        ? Verdict.FOREIGN
        : readRow(row.texts());
  }

  /** Gives the run, if its second table has come. */
  void settle() {
    if (figures.values.containsKey(RATE)) {
      finish();
    }
  }

  void finish() {
    // Other programs write tables of metrics too, and are no cause for a warning.
    if (figures.begun() && !figures.values.isEmpty()) {
      figures.finish(aiperf ? AIPERF : GENAI_PERF, formats, target);
    }
    figures.clear();
  }

  void save(ObjectNode state) {
    figures.save(state);
    if (figures.begun()) {
      ObjectNode saved =
          state
              .putObject("metrics_header")
              .put("separator", String.valueOf(separator))
              .put("aiperf", aiperf);
      columns.forEach(saved.putArray("columns")::add);
    }
  }

  private boolean readHeader(String prefix, String text, long offset) {
    for (int i = 0; i < Cells.SEPARATORS.length(); i++) {
      Cells cells = Cells.of(text, Cells.SEPARATORS.charAt(i));
      List<String> names =
          cells == null ? List.of() : cells.texts().stream().map(Cells::key).toList();
      // aiperf's table of GPU readings names an endpoint, and starts no run.
      boolean starts = names.contains("avg") && !names.contains("endpoint");
      if (names.contains("metric") && (starts || (figures.begun() && names.contains("value")))) {
        if (starts) {
          finish();
          figures.begin(prefix, offset);
          aiperf = names.contains("std");
        }
        separator = Cells.SEPARATORS.charAt(i);
        columns.clear();
        names.forEach(name -> columns.add(HEADINGS.contains(name) ? name : ""));
        return true;
      }
    }
    return false;
  }

  private Verdict readRow(List<String> cells) {
    int named = columns.indexOf("metric");
    if (named < 0 || named >= cells.size()) {
      return Verdict.FOREIGN;
    }
    String[] nameAndUnit = cells.get(named).split("\\(", 2);
    String metric = Cells.key(nameAndUnit[0]);
    Integer unit = nameAndUnit.length < 2 ? null : UNITS.get(Cells.key(nameAndUnit[1]));
    if (unit == null && LATENCIES.contains(metric)) {
      advice.accept(metric + " is left out, as its name ends in no unit such as (ms)");
      return Verdict.FOREIGN;
    }
    int places = unit == null ? 0 : unit;
    Verdict verdict = Verdict.FOREIGN;
    for (int i = 0; i < Math.min(cells.size(), columns.size()); i++) {
      String key = metric + "_" + columns.get(i);
      String number =
          figures.takes(key) ? CellNumbers.plain(cells.get(i), metric, separator, advice) : null;
      if (number != null) {
        figures.put(key, String.valueOf(Line.of(number).number(places)));
        verdict = Verdict.RECORD; // So that a last line with no newline is read.
      }
    }
    return verdict;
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
        .when(RATE)
        .map(REQUESTS_PER_SECOND, RATE)
        .map(FAILED_REQUESTS, "error_request_count_value")
        .map(DURATION_SECONDS, "benchmark_duration_value")
        .map(PROMPT_TOKENS, "total_input_sequence_length_value")
        .map(COMPLETION_TOKENS, "total_output_sequence_length_value")
        .map(OUTPUT_TPS, "output_token_throughput_value")
        .map(TOTAL_TPS, "total_token_throughput_value")
        .statistics(
            TTFT_SECONDS,
            "time_to_first_token_avg",
            "time_to_first_token_p50",
            "time_to_first_token_*",
            1)
        .statistics(
            TPOT_SECONDS,
            "inter_token_latency_avg",
            "inter_token_latency_p50",
            "inter_token_latency_*",
            1)
        .then(MetricTables::counts, SUCCESSES, INPUT_LENGTH, OUTPUT_LENGTH);
  }

  private static void counts(Json json, ResultFields values) {
    values.set(REQUESTS, json.get(SUCCESSES).number() + values.failures());
    values.fillIn(
        WORKLOAD,
        Workloads.measured(
            null, json.get(INPUT_LENGTH).number(), json.get(OUTPUT_LENGTH).number()));
  }
}
