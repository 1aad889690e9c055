package tokentail.ingest.parse.results;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Checked;
import tokentail.ingest.parse.text.LineTime;
import tokentail.ingest.parse.text.Statuses;

/** What a table's columns mean, and how much of each cell is kept. */
final class Columns {
  static final Schema SCHEMA = Schema.of(Formats.jsonPaths());

  /** The only columns whose text is kept. Any other holds a number, or is dropped. */
  private static final Set<String> LABELS =
      Set.of(
          "model",
          "model_id",
          "model_filename",
          "build_commit",
          "test",
          "test_time",
          "tag",
          "label",
          "run_name",
          "workload",
          "dataset_name",
          "id",
          "request_id",
          "req_id",
          "finish",
          "finish_reason",
          "timestamp",
          "ts",
          "time",
          "date",
          "type_k",
          "type_v",
          "split_mode",
          "sm",
          "flash_attn",
          "fa");

  private static final Set<String> ERRORS =
      Set.of(
          "error",
          "err",
          "error_message",
          "error_msg",
          "error_code",
          "errorMessage",
          "errorMsg",
          "errorCode",
          "error.type");
  private static final Set<String> OTHER_LABELS =
      OtherSpellings.textKeys().collect(Collectors.toSet());

  /** Keys such as {@code promptTokens}, by what becomes of them as headings. */
  private static final Map<String, String> OTHER_SPELLINGS =
      Stream.of(OtherSpellings.paths())
          .flatMap(JsonPath::topLevelKeys)
          .collect(Collectors.toMap(Cells::key, key -> key, (first, second) -> first));

  private static final Set<String> STATUSES = Set.of(OtherSpellings.STATUS_KEYS.split("\\|", -1));
  private static final Set<String> SUCCESSES = Set.of("ok", "success");
  private static final Set<String> ABSENT =
      Set.of("", "-", "none", "null", "nan", "na", "n/a", "#n/a", "inf");
  private static final Set<String> NO = Set.of("false", "no", "0", "0.0");

  /** Stands for a cell in a row that is made up to try a header. */
  private static final Map<String, String> EXAMPLES =
      Map.of("test", "pp1", "time", "", "ts", "", "timestamp", "");

  private static final Formats TRIAL =
      new Formats(new LineTime(ZoneOffset.UTC).dates(), 1, false, advice -> {});

  private static final NavigableSet<String> KEYS =
      Formats.jsonPaths().stream()
          .flatMap(JsonPath::topLevelKeys)
          .map(Cells::key)
          .collect(Collectors.toCollection(TreeSet::new));

  private Columns() {}

  /** Whether the key of a column that some format reads begins like this. */
  static boolean mayBegin(String key) {
    String next = KEYS.ceiling(key);
    return next != null && next.startsWith(key);
  }

  /**
   * The keys of a header, with those that no format reads left empty. It is null unless rows under
   * it would give results.
   */
  static @Nullable List<String> ofHeader(List<String> headings) {
    List<String> keys = new ArrayList<>();
    Map<String, String> row = new HashMap<>();
    for (String heading : headings) {
      String key = Cells.key(heading).replaceFirst("^usage_(prompt_tokens_details_)?", "");
      key = SCHEMA.has(key) ? key : OTHER_SPELLINGS.getOrDefault(key, key);
      keys.add(SCHEMA.has(key) ? key : "");
      if (SCHEMA.has(key) && !ERRORS.contains(key)) {
        row.put(key, EXAMPLES.getOrDefault(key, "1"));
      }
    }
    if (row.isEmpty() || headings.stream().anyMatch(CellNumbers::isNumber)) {
      return null;
    }
    if (row.containsKey("build_commit") && row.containsKey("avg_ts")) {
      return keys;
    }
    synchronized (TRIAL) {
      Results results = TRIAL.read(Json.of(row, SCHEMA));
      return results != null && results.next() != null ? keys : null;
    }
  }

  /** What is kept of a cell, or null. Of an error, that is only that there was one. */
  static @Nullable String value(
      String column, String cell, char separator, Consumer<String> advice) {
    if (column.isEmpty() || cell.isEmpty()) {
      return null;
    }
    if (LABELS.contains(column) || OTHER_LABELS.contains(column)) {
      return Checked.text(cell);
    }
    String word = cell.length() > 8 ? cell : cell.toLowerCase(Locale.ROOT);
    if (ABSENT.contains(word)) {
      return null;
    }
    if (ERRORS.contains(column)) {
      return NO.contains(word) ? null : "true";
    }
    if (STATUSES.contains(column)) {
      return Statuses.isClientError(cell) ? "400" : Statuses.isFailure(cell) ? "failed" : "ok";
    }
    if (column.equals("failed")
        && (NO.contains(word) || word.equals("true"))
        && !CellNumbers.isNumber(word)) {
      return word;
    }
    if (SUCCESSES.contains(column)) {
      return String.valueOf(!NO.contains(word));
    }
    String number = CellNumbers.plain(cell, column, separator, advice);
    if (number == null) {
      advice.accept(
          column
              + " has cells that are not plain numbers, and are left out: a unit belongs in the heading, as in ttft_ms");
    }
    return number;
  }
}
