package tokentail.cli.deploy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Programs;
import tokentail.cli.Project;
import tokentail.cli.Tokentail.Result;

/** Files that take a container engine or an init system to run, put to their own checkers. */
@Tag("slow")
class DeploymentFilesTest {
  private static final Path ROOT = Project.root();

  @TempDir Path folder;

  @Test
  void composeFileIsValidAndMountsFilesThatExist() throws Exception {
    Path file = ROOT.resolve("examples/compose/compose.yml");
    Result config = Command.run(folder, Programs.require("docker-compose"), "-f", file, "config");
    JsonNode services = Helm.YAML.readTree(config.succeeded().out()).get("services");

    List<String> mounted = services.findValuesAsText("source");
    assertFalse(mounted.isEmpty());
    mounted.forEach(path -> assertTrue(Files.exists(Path.of(path)), path));
    assertEquals(
        "tokentail:" + System.getProperty("tokentail.version"),
        services.at("/tokentail/image").asText());
  }

  @Test
  void composePrometheusLoadsTheRules() throws Exception {
    Files.copy(ROOT.resolve("examples/compose/prometheus.yml"), folder.resolve("prometheus.yml"));
    Files.copy(ROOT.resolve("grafana-dashboards/alerts/rules.yml"), folder.resolve("rules.yml"));

    Result check =
        Command.run(folder, Programs.require("promtool"), "check", "config", "prometheus.yml");
    assertTrue(check.succeeded().out().contains("1 rule files found"), check.out());
  }

  @Test
  void systemdFindsNothingToSayOfTheUnit() throws Exception {
    String unit = Files.readString(ROOT.resolve("examples/systemd/tokentail@.service"));
    Path launcher =
        Files.createSymbolicLink(folder.resolve("tokentail"), ROOT.resolve("bin/tokentail"));
    Path installed =
        Files.writeString(
            folder.resolve("tokentail@run.service"),
            unit.replace("/opt/tokentail/bin/tokentail", launcher.toString()));

    Result verify = Command.run(folder, Programs.require("systemd-analyze"), "verify", installed);
    assertFalse(verify.succeeded().err().contains("tokentail"), verify.err());
  }

  @Test
  void workflowIsValid() throws Exception {
    Path workflow = ROOT.resolve(".github/workflows/ci.yml");
    Result lint = Command.run(folder, Programs.require("actionlint"), workflow);
    assertEquals(0, lint.status(), lint.out());
  }
}
