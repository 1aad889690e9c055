package tokentail.cli.monitoring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The dashboards' form. {@link DashboardQueriesTest} runs their queries. */
class DashboardSchemaTest {
  /**
   * Grafana publishes its schema as TypeScript types. JSON holds an enum's value and not its name,
   * and may leave out the options that a panel has defaults for.
   */
  private static final String TYPES =
      """
      import type { Dashboard } from '%s/index';
      type Json<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;
      type Some<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]?: Some<T[K]> } : T;
      type Board = Json<Omit<Dashboard, 'annotations'>> & { annotations?: { list: Annotation[] } };
      type Annotation = NonNullable<NonNullable<Dashboard['annotations']>['list']>[number]
        & Record<'expr' | 'step' | 'titleFormat' | 'textFormat' | 'tagKeys', string>;
      """;

  @Test
  void matchGrafanasPublishedSchema(@TempDir Path folder) throws Exception {
    Path modules = GrafanaPackages.require().resolve("node_modules");
    Path types = modules.resolve("@grafana/schema/dist/types");
    StringBuilder source = new StringBuilder(TYPES.formatted(types));
    for (JsonNode dashboard : Shipped.dashboards()) {
      source.append(satisfies(dashboard, "Board"));
      for (JsonNode panel : dashboard.get("panels")) {
        String type = panel.get("type").asText().replace("-", "");
        String module =
            "import('%s/raw/composable/%s/panelcfg/x/types.gen')".formatted(types, type);
        source.append(satisfies(panel.get("options"), "Some<" + module + ".Options>"));
        JsonNode custom = panel.at("/fieldConfig/defaults/custom");
        if (!custom.isMissingNode()) {
          source.append(satisfies(custom, "Some<" + module + ".FieldConfig>"));
        }
      }
    }
    Path file = Files.writeString(folder.resolve("dashboards.ts"), source);
    Path compiler = modules.resolve("typescript/bin/tsc");
    Tool.run("node", compiler, "--noEmit", "--strict", "--skipLibCheck", "--lib", "es2020", file);
  }

  private static String satisfies(JsonNode value, String type) {
    return "(" + value.toPrettyString() + ") satisfies " + type + ";\n";
  }

  @Test
  void everyPanelIsExplainedAndFollowsTheDataSourceVariable() throws IOException {
    for (JsonNode dashboard : Shipped.dashboards()) {
      List<String> variables = dashboard.get("templating").findValuesAsText("name");
      assertTrue(variables.containsAll(List.of("datasource", "model", "host", "server")));
      Set<Integer> ids = new HashSet<>();
      for (JsonNode panel : dashboard.get("panels")) {
        String title = panel.get("title").asText();
        assertTrue(ids.add(panel.get("id").asInt()), title);
        assertFalse(panel.path("description").asText().isEmpty(), title);
        assertFalse(panel.at("/fieldConfig/defaults/unit").asText().isEmpty(), title);
        assertEquals("${datasource}", panel.at("/datasource/uid").asText(), title);
      }
    }
  }

  @Test
  void eachLinksToAllTheOthers() throws IOException {
    List<JsonNode> dashboards = Shipped.dashboards();
    Set<String> uids = new HashSet<>();
    dashboards.forEach(dashboard -> uids.add(dashboard.get("uid").asText()));
    assertEquals(dashboards.size(), uids.size());
    Pattern link = Pattern.compile("/d/([\\w-]+)");
    for (JsonNode dashboard : dashboards) {
      Set<String> reached = new HashSet<>(Set.of(dashboard.get("uid").asText()));
      link.matcher(dashboard.toString()).results().forEach(found -> reached.add(found.group(1)));
      assertEquals(uids, reached);
    }
  }
}
