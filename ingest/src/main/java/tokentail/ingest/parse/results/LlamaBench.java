package tokentail.ingest.parse.results;

import static tokentail.events.Field.COMPLETION_TOKENS;
import static tokentail.events.Field.DECODE_TPS;
import static tokentail.events.Field.DURATION_SECONDS;
import static tokentail.events.Field.ENGINE;
import static tokentail.events.Field.MODEL;
import static tokentail.events.Field.PREFILL_TPS;
import static tokentail.events.Field.PROMPT_TOKENS;
import static tokentail.events.Field.TAG;
import static tokentail.events.Field.TIME;
import static tokentail.events.Field.TOOL;
import static tokentail.events.Field.TOTAL_TPS;
import static tokentail.events.Field.WORKLOAD;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;

/** llama-bench: a record for each test, as JSON or as a row of a {@link CsvTable}. */
final class LlamaBench {
  private static final JsonPath RATE = JsonPath.of("avg_ts");
  private static final JsonPath DEPTH = JsonPath.of("n_depth");
  private static final JsonPath TABLE_TEST = JsonPath.of("test");
  private static final JsonPath TABLE_RATE = JsonPath.of("t_s");
  private static final Pattern TEST_NAME =
      Pattern.compile("(?:pp(\\d{1,9}))?\\+?(?:tg(\\d{1,9}))?(?:@d(\\d{1,9}))?");

  /** A setting that one run can vary from row to row. Its usual values go unsaid. */
  private record Setting(String name, JsonPath path, Set<String> usual) {
    Setting(String name, String keys, String... usual) {
      this(name, JsonPath.of(keys), Set.of(usual));
    }

    @Nullable String describe(Json json) {
      Json cell = json.get(path);
      String value = cell.isTrue() ? "1" : cell.isFalse() ? "0" : cell.text();
      return value == null || usual.contains(value) || !value.matches("[\\w-]{1,16}")
          ? null
          : name + "=" + value;
    }
  }

  private static final List<Setting> SETTINGS =
      List.of(
          new Setting("threads", "n_threads|threads"),
          new Setting("ngl", "n_gpu_layers|ngl", "99", "999", "-1"),
          new Setting("ncmoe", "n_cpu_moe", "0"),
          new Setting("b", "n_batch", "2048"),
          new Setting("ub", "n_ubatch", "512"),
          new Setting("ctk", "type_k", "f16"),
          new Setting("ctv", "type_v", "f16"),
          new Setting("sm", "split_mode|sm", "layer"),
          new Setting("fa", "flash_attn|fa", "0", "-1"));

  private static final Mapping WORKLOADS =
      Mapping.group()
          .then(
              LlamaBench::workload, SETTINGS.stream().map(Setting::path).toArray(JsonPath[]::new));

  /** A row of the table that it prints by default: {@code | llama 8B | pp512 | 912.4 ± 3.1 |}. */
  static final Mapping TABLE_ROW =
      Mapping.benchmark("llama_bench")
          .identifiedBy(TOOL, MODEL, TAG, PREFILL_TPS, DECODE_TPS, TOTAL_TPS)
          .when("test", "t_s")
          .constant(ENGINE, "llamacpp")
          .map(MODEL, "model")
          .then(LlamaBench::readTestName, TABLE_TEST, TABLE_RATE)
          .with(WORKLOADS)
          .eventIf(LlamaBench::hasRate);

  static final Mapping TEST =
      Mapping.benchmark("llama_bench")
          .identifiedBy(
              TOOL,
              ENGINE,
              MODEL,
              TIME,
              TAG,
              PROMPT_TOKENS,
              COMPLETION_TOKENS,
              DURATION_SECONDS,
              PREFILL_TPS,
              DECODE_TPS,
              TOTAL_TPS)
          .when("build_commit", "avg_ts")
          .constant(ENGINE, "llamacpp")
          .map(MODEL, "model_filename")
          .map(TIME, "test_time")
          .map(PROMPT_TOKENS, "n_prompt")
          .map(COMPLETION_TOKENS, "n_gen")
          .map(DURATION_SECONDS, "avg_ns", Mapping.NANOS)
          .then(
              (json, values) ->
                  nameTest(values, (long) json.get(DEPTH).number(), json.get(RATE).number()),
              RATE,
              DEPTH)
          .with(WORKLOADS)
          .eventIf(LlamaBench::hasRate);

  private LlamaBench() {}

  /** The tag is the test's name in llama-bench's own table, which keeps a run's rows apart. */
  private static void nameTest(ResultFields values, long depth, double rate) {
    long prompt = (long) values.get(PROMPT_TOKENS);
    long generated = (long) values.get(COMPLETION_TOKENS);
    String name =
        generated == 0
            ? "pp" + prompt
            : prompt == 0 ? "tg" + generated : "pp" + prompt + "+tg" + generated;
    values.put(TAG, depth > 0 ? name + " @ d" + depth : name);
    if (values.has(PROMPT_TOKENS) && values.has(COMPLETION_TOKENS)) {
      values.set(generated == 0 ? PREFILL_TPS : prompt == 0 ? DECODE_TPS : TOTAL_TPS, rate);
    }
  }

  private static void readTestName(Json json, ResultFields values) {
    String text = Objects.requireNonNullElse(json.get(TABLE_TEST).text(), "");
    Matcher name = TEST_NAME.matcher(text.replace(" ", "").toLowerCase(Locale.ROOT));
    if (name.matches() && count(name.group(1)) + count(name.group(2)) > 0) {
      values.set(PROMPT_TOKENS, count(name.group(1)));
      values.set(COMPLETION_TOKENS, count(name.group(2)));
      nameTest(values, count(name.group(3)), json.get(TABLE_RATE).number());
    }
  }

  private static int count(@Nullable String digits) {
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  private static void workload(Json json, ResultFields values) {
    String workload =
        Workloads.configured(null, values.get(PROMPT_TOKENS), values.get(COMPLETION_TOKENS));
    for (Setting setting : SETTINGS) {
      workload = Workloads.join(workload, setting.describe(json));
    }
    values.fillIn(WORKLOAD, workload);
  }

  private static boolean hasRate(ResultFields values) {
    return values.has(PREFILL_TPS) || values.has(DECODE_TPS) || values.has(TOTAL_TPS);
  }
}
