package tokentail.exporter.compare;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import tokentail.exporter.pages.FrontEnd;
import tokentail.exporter.report.Terminal;

/** The forms of a comparison. Each is written from its JSON. */
public enum ComparisonFormat {
  TEXT,
  JSON,
  MARKDOWN,
  HTML;

  public String write(JsonNode comparison) {
    return switch (this) {
      case TEXT -> text(comparison);
      case JSON -> comparison.toPrettyString() + "\n";
      case MARKDOWN -> markdown(comparison);
      case HTML -> FrontEnd.standalone("compare.js", withCells(comparison));
    };
  }

  private static String text(JsonNode comparison) {
    StringBuilder out = new StringBuilder(Terminal.text(comparison.path("verdict"))).append('\n');
    for (JsonNode pair : comparison.path("pairs")) {
      out.append('\n').append(Terminal.text(pair.path("name"))).append('\n');
      pair.path("notes").forEach(note -> out.append("  ").append(Terminal.text(note)).append('\n'));
      out.append(
          Terminal.table(
              Stream.concat(
                      Stream.of(Comparison.HEADINGS),
                      pair.path("measures").valueStream().map(Comparison::cells))
                  .toList()));
    }
    return out + unpaired(comparison, "\nOnly in %s, so not compared:\n", "  %s\n", Terminal::text);
  }

  private static String markdown(JsonNode comparison) {
    StringBuilder out =
        new StringBuilder("**").append(comparison.path("verdict").asText()).append("**\n");
    for (JsonNode pair : comparison.path("pairs")) {
      out.append("\n#### ").append(escaped(pair.path("name"))).append("\n\n");
      out.append(row(Comparison.HEADINGS, "")).append("|---|--:|--:|--:|--:|---|\n");
      pair.path("measures")
          .forEach(
              measure ->
                  out.append(
                      row(
                          Comparison.cells(measure),
                          measure.path("regression").asBoolean() ? "**" : "")));
      out.append(
          pair.path("notes")
              .valueStream()
              .map(ComparisonFormat::escaped)
              .collect(joining(" ", "\n", "\n")));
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
  private static String escaped(JsonNode text) {
    return Terminal.text(text)
        .replaceAll("[\\\\`*\\[\\]|~$#]|(?<!\\p{Alnum})_|_(?!\\p{Alnum})|^[-+=]", "\\\\$0")
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replaceAll("@|#|:(?=\\S)|(?i)www(?=\\.)", "$0&#8203;");
  }

  private static String unpaired(
      JsonNode comparison, String heading, String item, Function<JsonNode, String> text) {
    StringBuilder out = new StringBuilder();
    for (String side : List.of("base", "new")) {
      if (!comparison.path("only_in_" + side).isEmpty()) {
        out.append(heading.formatted(text.apply(comparison.path(side))));
        comparison
            .path("only_in_" + side)
            .forEach(name -> out.append(item.formatted(text.apply(name))));
      }
    }
    return out.toString();
  }

  /** So that the page words each figure as the other formats do. */
  private static JsonNode withCells(JsonNode comparison) {
    ObjectNode page = comparison.deepCopy();
    Comparison.HEADINGS.forEach(page.putArray("headings")::add);
    for (JsonNode pair : page.path("pairs")) {
      pair.path("measures")
          .forEach(
              measure ->
                  Comparison.cells(measure).forEach(((ObjectNode) measure).putArray("cells")::add));
    }
    return page;
  }
}
