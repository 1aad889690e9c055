package tokentail.ingest.parse.results;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Line;

/** llama-bench's CSV. Columns change between builds, so rows are read by the latest header. */
public final class CsvTable {
  private static final Schema SCHEMA = Schema.of(Formats.jsonPaths());
  private static final int MOST_COLUMNS = 256;

  /** A spreadsheet may have saved it again with another. */
  private static final String SEPARATORS = ",;\t";

  /** The names, with those that no mapping asks for left empty. */
  private final List<String> columns = new ArrayList<>();

  private char separator;

  public CsvTable(JsonNode state) {
    state.path("csv").path("columns").forEach(name -> columns.add(name.asText()));
    String stored = state.path("csv").path("separator").asText();
    separator = stored.isEmpty() ? ',' : stored.charAt(0);
  }

  /** Takes the line as the header, if it is one. */
  public boolean readHeader(Line line) {
    if (!line.contains("uild") && !line.contains("UILD")) {
      return false;
    }
    for (int i = 0; i < SEPARATORS.length(); i++) {
      List<String> names = cells(line.excerpt().toLowerCase(Locale.ROOT), SEPARATORS.charAt(i));
      names.replaceAll(name -> name.replace(' ', '_'));
      if (names.contains("build_commit") && names.contains("avg_ts")) {
        separator = SEPARATORS.charAt(i);
        columns.clear();
        names.forEach(name -> columns.add(SCHEMA.has(name) ? name : ""));
        return true;
      }
    }
    return false;
  }

  /** The line as a row, or null if it does not look like one. A short row is an empty object. */
  public @Nullable Json readRow(Line line) {
    if (columns.isEmpty()) {
      return null;
    }
    String text = line.excerpt();
    List<String> cells = cells(text, separator);
    if (2 * cells.stream().filter(cell -> !cell.isEmpty()).count() < columns.size()) {
      return null;
    }
    // A tab after the last value is lost with the line's trailing blanks.
    int missing = columns.size() - cells.size();
    boolean whole = missing <= 0 || (missing == 1 && separator == '\t' && !line.mayBeCut());
    Map<String, String> members = new HashMap<>();
    for (int i = 0; whole && i < Math.min(columns.size(), cells.size()); i++) {
      members.put(columns.get(i), cells.get(i));
    }
    return Json.of(members, SCHEMA);
  }

  public void save(ObjectNode state) {
    if (!columns.isEmpty()) {
      ArrayNode names =
          state.putObject("csv").put("separator", String.valueOf(separator)).putArray("columns");
      columns.forEach(names::add);
    }
  }

  /** A cell whose quote is never closed is left out. */
  private static List<String> cells(String text, char separator) {
    List<String> cells = new ArrayList<>();
    StringBuilder cell = new StringBuilder();
    boolean quoted = false;
    for (int i = 0; i < text.length() && cells.size() < MOST_COLUMNS; i++) {
      char c = text.charAt(i);
      if (c == '"') {
        quoted = !quoted;
        cell.append(quoted && i > 0 && text.charAt(i - 1) == '"' ? "\"" : "");
      } else if (c == separator && !quoted) {
        cells.add(cell.toString().strip());
        cell.setLength(0);
      } else {
        cell.append(c);
      }
    }
    if (!quoted) {
      cells.add(cell.toString().strip());
    }
    return cells;
  }
}
