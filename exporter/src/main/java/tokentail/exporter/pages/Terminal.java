package tokentail.exporter.pages;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Printable;

/** Pieces of text for a terminal. */
public final class Terminal {
  private static final int WIDEST_COLUMN = 48;

  private Terminal() {}

  /** A name from a log, with nothing left that could move the cursor or reorder the line. */
  public static String text(@Nullable String name) {
    return Printable.of(requireNonNullElse(name, ""), '\uFFFD');
  }

  /** Indented rows whose columns line up. */
  public static String table(List<List<String>> rows) {
    Map<Integer, Integer> widths = new HashMap<>();
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        widths.merge(i, Math.min(WIDEST_COLUMN, row.get(i).length()), Math::max);
      }
    }
    StringBuilder table = new StringBuilder();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < row.size(); i++) {
        int width = widths.getOrDefault(i, 0);
        if (width > 0) {
          line.append("  ")
              .append(row.get(i))
              .append(" ".repeat(Math.max(0, width - row.get(i).length())));
        }
      }
      table.append(line.toString().stripTrailing()).append('\n');
    }
    return table.toString();
  }

  /** Ends in an ellipsis if it was too long. */
  public static String cut(String text, int most) {
    return text.length() <= most ? text : text.substring(0, most - 1) + "…";
  }
}
