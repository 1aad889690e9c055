package tokentail.ingest.parse.results;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.text.Line;

/**
 * A table with a result in each row, as CSV, TSV or Markdown. Columns change between a tool's
 * builds, so rows are read by the latest header.
 */
public final class CsvTable {
  private static final int LONGEST_HEADER = 16 * 1024;

  /** Past this, a quote is taken for one that will never be closed. */
  private static final int MOST_LINES_IN_A_ROW = 10_000;

  /** Every header has one of these, which spares other lines the CSV parser. */
  private static final List<String> SIGNS =
      List.of("tok", "ttft", "avg", "tps", "t/s", "len", "speed");

  private static final Set<String> FOOTERS =
      Set.of("total", "totals", "sum", "average", "avg", "mean", "median");

  /** In these columns, such a word is the name of a run. */
  private static final Set<String> NAMES = Set.of("tag", "label", "workload");

  private final Consumer<String> advice;

  /** The names, with those that no mapping asks for left empty. */
  private final List<String> columns = new ArrayList<>();

  /** What is kept of the row so far, while a cell goes on over several lines. */
  private final Map<String, String> row = new HashMap<>();

  private final BrokenHeader broken;

  private char separator;
  private int openColumn;
  private int openLines;

  CsvTable(JsonNode state, Consumer<String> advice) {
    this.advice = advice;
    broken = new BrokenHeader(state);
    JsonNode saved = state.path("csv");
    saved.path("columns").forEach(name -> columns.add(name.asText()));
    String stored = saved.path("separator").asText();
    separator = stored.isEmpty() ? ',' : stored.charAt(0);
    saved
        .path("row")
        .properties()
        .forEach(cell -> row.put(cell.getKey(), cell.getValue().asText()));
    openColumn = Math.max(0, Math.min(Cells.MOST, saved.path("open_column").asInt()));
    openLines = columns.isEmpty() ? 0 : saved.path("open_lines").asInt();
  }

  /** Takes the line as the header, if it is one. */
  public boolean readHeader(Line line) {
    if (inCell() || line.end() - line.at() > LONGEST_HEADER) {
      return false;
    }
    String text = line.excerpt().toLowerCase(Locale.ROOT);
    List<String> joined = columns.isEmpty() ? broken.add(text) : null;
    if (joined != null && take(joined, broken.separator())) {
      return true;
    }
    if (SIGNS.stream().noneMatch(text::contains)) {
      return false;
    }
    // Of Markdown tables, only llama.cpp's are results. Others are someone's notes.
    String separators =
        line.peek() == Cells.MARKDOWN && text.contains("t/s") ? "|" : Cells.SEPARATORS;
    for (int i = 0; i < separators.length(); i++) {
      char tried = separators.charAt(i);
      Cells cells = text.indexOf(tried) < 0 ? null : Cells.of(text, tried);
      if (cells != null && !cells.open() && take(cells.texts(), tried)) {
        return true;
      }
    }
    return false;
  }

  private boolean take(List<String> headings, char partedBy) {
    List<String> names = partedBy == 0 ? null : Columns.ofHeader(headings);
    if (names != null) {
      separator = partedBy;
      columns.clear();
      columns.addAll(names);
    }
    return names != null;
  }

  /**
   * The line as a row, or null if it does not look like one or ends {@linkplain #inCell in a cell}.
   * A row with too few or too many cells is an empty object.
   */
  public @Nullable Json readRow(Line line) {
    if (columns.isEmpty() || (separator == Cells.MARKDOWN && line.peek() != Cells.MARKDOWN)) {
      return null;
    }
    boolean goesOn = inCell();
    String text = new String(line.bytes(), line.at(), line.end() - line.at(), UTF_8);
    Cells cells = Cells.of(goesOn ? '"' + text : text, separator);
    if (cells == null || openLines >= MOST_LINES_IN_A_ROW) {
      dropRow();
      return goesOn ? Json.of(row, Columns.SCHEMA) : null;
    }
    List<String> texts = cells.texts();
    int first = goesOn ? openColumn : 0;
    int count = first + texts.size();
    if (!goesOn && !cells.open() && !isRow(texts)) {
      return null;
    }
    int known = Math.max(0, Math.min(texts.size(), columns.size() - first));
    // Spreadsheets add empty cells, and trailing tabs are lost with a line's other blanks.
    boolean whole =
        (count >= columns.size() || (separator == '\t' && !line.mayBeCut()))
            && texts.subList(known, texts.size()).stream().allMatch(String::isEmpty);
    for (int i = 0; i < known && (whole || cells.open()); i++) {
      String column = columns.get(first + i);
      String value =
          row.containsKey(column) ? null : Columns.value(column, texts.get(i), separator, advice);
      if (value != null) {
        row.put(column, value);
      }
    }
    if (cells.open()) {
      openColumn = Math.min(Cells.MOST, count - 1);
      openLines++;
      return null;
    }
    Json found = Json.of(whole ? row : Map.of(), Columns.SCHEMA);
    dropRow();
    return found;
  }

  /** Whether the next line goes on with a quoted cell, whatever it looks like. */
  boolean inCell() {
    return openLines > 0;
  }

  boolean hasHeader() {
    return !columns.isEmpty();
  }

  void dropRow() {
    row.clear();
    openLines = 0;
  }

  public void save(ObjectNode state) {
    broken.save(state);
    if (!columns.isEmpty()) {
      ObjectNode saved = state.putObject("csv").put("separator", String.valueOf(separator));
      columns.forEach(saved.putArray("columns")::add);
      if (inCell()) {
        ObjectNode cells =
            saved.put("open_column", openColumn).put("open_lines", openLines).putObject("row");
        row.forEach(cells::put);
      }
    }
  }

  private boolean isRow(List<String> texts) {
    if (texts.size() < 2 || 2 * texts.size() < columns.size()) {
      return false;
    }
    if (separator == Cells.MARKDOWN && texts.stream().noneMatch(CellNumbers::isNumber)) {
      if (texts.stream().anyMatch(text -> !text.matches("[-:]*"))) {
        columns.clear(); // This is the header of another table.
      }
      return false;
    }
    boolean footer =
        !NAMES.contains(columns.get(0)) && FOOTERS.contains(texts.get(0).toLowerCase(Locale.ROOT));
    boolean title =
        texts.stream().skip(1).allMatch(String::isEmpty) && !CellNumbers.isNumber(texts.get(0));
    return !footer && !title;
  }
}
