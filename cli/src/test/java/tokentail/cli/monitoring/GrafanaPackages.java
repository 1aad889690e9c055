package tokentail.cli.monitoring;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import tokentail.cli.Project;

/** The folder that holds Grafana's npm packages. */
final class GrafanaPackages {
  private static final String FOLDER = "cli/src/test/grafana-schema";

  private GrafanaPackages() {}

  /** Outside CI, skips the test if they are not installed. */
  static Path require() {
    Path folder = Project.root().resolve(FOLDER);
    assumeTrue(
        Files.isDirectory(folder.resolve("node_modules/@grafana/data"))
            || "true".equals(System.getenv("CI")),
        "Grafana's packages are missing: npm install --prefix " + FOLDER);
    return folder;
  }
}
