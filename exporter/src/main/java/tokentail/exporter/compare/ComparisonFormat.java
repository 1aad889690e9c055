package tokentail.exporter.compare;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tokentail.exporter.pages.FrontEnd;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.pages.Terminal;

/** The forms of a comparison. */
public enum ComparisonFormat {
  TEXT,
  JSON,
  MARKDOWN,
  HTML;

  public String write(Comparison comparison) {
    return switch (this) {
      case TEXT -> text(comparison);
      case JSON -> PageJson.pretty(comparison);
      case MARKDOWN -> markdown(comparison);
      case HTML -> FrontEnd.standalone("compare.js", Page.of(comparison));
    };
  }

  private static String text(Comparison comparison) {
    StringBuilder out = new StringBuilder(Terminal.text(comparison.verdict())).append('\n');
    for (Comparison.ComparedPair pair : comparison.pairs()) {
      out.append('\n').append(Terminal.text(pair.name())).append('\n');
      pair.notes().forEach(note -> out.append("  ").append(Terminal.text(note)).append('\n'));
      out.append(
          Terminal.table(
              Stream.concat(
                      Stream.of(Comparison.HEADINGS),
                      pair.measures().stream().map(Comparison.ComparedMeasure::cells))
                  .toList()));
    }
    return out + unpaired(comparison, "\nOnly in %s, so not compared:\n", "  %s\n", Terminal::text);
  }

  private static String markdown(Comparison comparison) {
    StringBuilder out =
        new StringBuilder("**")
            .append(
                comparison.failures().isEmpty()
                    ? comparison.verdict()
                    : escaped(comparison.verdict()))
            .append("**\n");
    for (Comparison.ComparedPair pair : comparison.pairs()) {
      out.append("\n#### ").append(escaped(pair.name())).append("\n\n");
      out.append(row(Comparison.HEADINGS, "")).append("|---|--:|--:|--:|--:|---|\n");
      pair.measures()
          .forEach(measure -> out.append(row(measure.cells(), measure.regression() ? "**" : "")));
      out.append(
          pair.notes().stream().map(ComparisonFormat::escaped).collect(joining(" ", "\n", "\n")));
    }
    return out
        + unpaired(
            comparison, "\nOnly in %s, so not compared:\n\n", "- %s\n", ComparisonFormat::escaped);
  }

  private static String row(List<String> cells, String emphasis) {
    return cells.stream()
        .map(cell -> cell.isEmpty() ? "" : emphasis + cell + emphasis)
        .collect(joining(" | ", "| ", " |\n"));
  }

  /** Text that makes no markup, and in a pull request no link, mention or reference. */
  private static String escaped(String text) {
    return Terminal.text(text)
        .replaceAll("[\\\\`*\\[\\]|~$#]|(?<!\\p{Alnum})_|_(?!\\p{Alnum})|^[-+=]", "\\\\$0")
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replaceAll("@|#|:(?=\\S)|(?i)www(?=\\.)", "$0&#8203;");
  }

  private static String unpaired(
      Comparison comparison, String heading, String item, UnaryOperator<String> text) {
    StringBuilder out = new StringBuilder();
    for (var side :
        List.of(
            Map.entry(comparison.base(), comparison.onlyInBase()),
            Map.entry(comparison.next(), comparison.onlyInNew()))) {
      if (!side.getValue().isEmpty()) {
        out.append(heading.formatted(text.apply(side.getKey())));
        side.getValue().forEach(name -> out.append(item.formatted(text.apply(name))));
      }
    }
    return out.toString();
  }

  /**
   * The data of the HTML, which words each figure as the other formats do.
   *
   * @param cells by pair, and then by measure
   */
  record Page(
      @JsonUnwrapped Comparison comparison, List<String> headings, List<List<List<String>>> cells) {
    static Page of(Comparison comparison) {
      return new Page(
          comparison,
          Comparison.HEADINGS,
          comparison.pairs().stream()
              .map(pair -> pair.measures().stream().map(Comparison.ComparedMeasure::cells).toList())
              .toList());
    }
  }
}
