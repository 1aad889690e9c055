package tokentail.ingest.parse.results;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Joins the lines of a header in which a quoted heading has a line break, as a spreadsheet saves a
 * wrapped {@code TTFT (ms)}. The lines may turn out to be any text, so only what can begin the name
 * of a known column is kept of them.
 */
final class BrokenHeader {
  private static final int MOST_LINES = 100;

  /** Stands for a heading that no format reads. */
  private static final String UNKNOWN = "unknown";

  /** The headings so far, of which the last goes on in the next line. */
  private final List<String> headings = new ArrayList<>();

  /** It is 0 while the first heading has not ended. */
  private char separator;

  private int lines;

  BrokenHeader(JsonNode state) {
    JsonNode saved = state.path("broken_header");
    saved.path("headings").forEach(heading -> headings.add(heading.asText()));
    separator = (char) saved.path("separator").asInt();
    lines = saved.path("lines").asInt();
  }

  char separator() {
    return separator;
  }

  /** Takes the next line, and returns the headings if it is the last of several that hold them. */
  @Nullable List<String> add(String line) {
    boolean goesOn = !headings.isEmpty();
    if (!goesOn && line.chars().filter(c -> c == '"').count() % 2 == 0) {
      return null;
    }
    separator = goesOn ? separator : 0;
    lines = goesOn ? lines + 1 : 1;
    Cells cells = split(goesOn ? '"' + headings.remove(headings.size() - 1) + " " + line : line);
    if (cells == null || lines > MOST_LINES || headings.size() > Cells.MOST) {
      headings.clear();
      return null;
    }
    cells.texts().stream().map(Cells::key).map(BrokenHeader::kept).forEach(headings::add);
    if (cells.open()) {
      return null;
    }
    List<String> whole = List.copyOf(headings);
    headings.clear();
    return goesOn ? whole : null;
  }

  /** Splits by the separator that is known, or else by the one that gives most cells. */
  private @Nullable Cells split(String text) {
    if (separator != 0) {
      return Cells.of(text, separator);
    }
    Cells best = null;
    for (char tried : Cells.SEPARATORS.toCharArray()) {
      Cells cells = Cells.of(text, tried);
      if (cells != null && (best == null || cells.texts().size() > best.texts().size())) {
        best = cells;
        separator = cells.texts().size() > 1 ? tried : 0;
      }
    }
    return best;
  }

  private static String kept(String key) {
    return Columns.mayBegin(key) ? key : UNKNOWN;
  }

  void save(ObjectNode state) {
    if (!headings.isEmpty()) {
      ObjectNode saved =
          state.putObject("broken_header").put("separator", separator).put("lines", lines);
      headings.forEach(saved.putArray("headings")::add);
    }
  }
}
