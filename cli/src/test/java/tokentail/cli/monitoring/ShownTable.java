package tokentail.cli.monitoring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A table panel, its queries' results by refId, and the rows of text that Grafana makes of them.
 */
record ShownTable(JsonNode panel, JsonNode results, JsonNode rows) {
  record Query(JsonNode panel, Map<String, JsonNode> results) {}

  static List<ShownTable> show(List<Query> queries, Path scratch) throws Exception {
    Path in = scratch.resolve("queries.json");
    Path out = scratch.resolve("rows.json");
    JsonNode asked = Shipped.JSON.valueToTree(queries);
    Shipped.JSON.writeValue(in.toFile(), asked);
    Tool.run("node", GrafanaPackages.require().resolve("tables.cjs"), in, out);
    JsonNode rows = Shipped.JSON.readTree(out.toFile());
    return IntStream.range(0, queries.size())
        .mapToObj(
            i ->
                new ShownTable(asked.get(i).get("panel"), asked.get(i).get("results"), rows.get(i)))
        .toList();
  }

  /** The only row whose label columns read exactly as these labels do. */
  JsonNode row(JsonNode labels) {
    Set<String> names = new HashSet<>();
    results
        .findValues("metric")
        .forEach(metric -> metric.fieldNames().forEachRemaining(names::add));
    List<JsonNode> found =
        rows.valueStream()
            .filter(
                row ->
                    names.stream()
                        .allMatch(
                            name -> cell(row, name).equals(labels.path(name).asText(blank()))))
            .toList();
    assertEquals(1, found.size(), () -> panel.get("title") + ": " + labels + " in " + rows);
    return found.get(0);
  }

  /** Each set of labels has one row, in which a cell is filled if and only if its query gave it. */
  void assertFaithful() {
    String title = panel.get("title").asText();
    assertFalse(rows.isEmpty(), title);
    assertEquals(Set.copyOf(results.findValues("metric")).size(), rows.size(), title + rows);
    for (var query : results.properties()) {
      String field = results.size() == 1 ? "Value" : "Value #" + query.getKey();
      assertTrue(renamed().has(field), title + " has no name for " + field);
      Set<JsonNode> given = new HashSet<>();
      query.getValue().forEach(series -> given.add(row(series.get("metric"))));
      for (JsonNode row : rows) {
        assertEquals(
            given.contains(row),
            !cell(row, field).equals(blank()),
            title + ", " + column(field) + ": " + row);
      }
    }
  }

  private String cell(JsonNode row, String field) {
    return row.path(column(field)).asText(blank());
  }

  private String column(String field) {
    return renamed().path(field).asText(field);
  }

  private JsonNode renamed() {
    return panel.findPath("renameByName");
  }

  private String blank() {
    return panel.at("/fieldConfig/defaults/noValue").asText("");
  }
}
