package tokentail.exporter.pages;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.math.MathContext;
import java.util.EnumSet;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tokentail.exporter.story.Column;
import tokentail.exporter.story.Points;

/**
 * A server's points as columns, less those that no line gave. Times are seconds since the point
 * before.
 */
public record Plots(Points points, long fromSecond) {
  /**
   * Each column is written as text at once, since a node for each number would take ten times the
   * memory.
   */
  @JsonValue
  public ObjectNode json() {
    ObjectNode json = PageJson.object().put("step_seconds", points.stepSeconds());
    int first = first();
    json.putRawValue(
        "gaps",
        column(i -> Long.toString(points.second(i) - (i == first ? 0 : points.second(i - 1)))));
    for (Column column : EnumSet.range(Column.PEAK_THROUGHPUT, Column.TOKEN_USAGE)) {
      if (!Double.isNaN(points.over(column, 1000 * fromSecond, Long.MAX_VALUE))) {
        json.putRawValue(
            column.name().toLowerCase(Locale.ROOT), column(i -> brief(points.value(i, column))));
      }
    }
    return json;
  }

  private int first() {
    return (int)
        IntStream.range(0, points.size()).takeWhile(i -> points.second(i) < fromSecond).count();
  }

  private RawValue column(IntFunction<String> value) {
    return new RawValue(
        IntStream.range(first(), points.size())
            .mapToObj(value)
            .collect(Collectors.joining(",", "[", "]")));
  }

  /** Three digits, which is more than a plot can show. */
  private static String brief(double value) {
    return Double.isNaN(value)
        ? "null"
        : PageJson.round(value, new MathContext(value >= 1000 ? 4 : 3)).toPlainString();
  }
}
