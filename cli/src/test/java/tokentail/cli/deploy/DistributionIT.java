package tokentail.cli.deploy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Await;
import tokentail.cli.Programs;
import tokentail.cli.Project;
import tokentail.cli.Tokentail.Result;

/** The tarball, unpacked under a path with spaces and started through a symlink. */
class DistributionIT {
  private static final String NAME = "tokentail-" + System.getProperty("tokentail.version");
  private static final String TARBALL = "cli/target/" + NAME + ".tar.gz";
  private static final String JAVA_HOME = System.getProperty("java.home");

  @TempDir static Path folder;
  private static Path home;
  private static Path launcher;

  @BeforeAll
  static void unpack() throws Exception {
    Path parent = Files.createDirectory(folder.resolve("my tools"));
    Command.run(parent, Programs.require("tar"), "-xzf", Project.root().resolve(TARBALL))
        .succeeded();
    home = parent.resolve(NAME);
    launcher =
        Files.createSymbolicLink(
            folder.resolve("tokentail"), folder.relativize(home.resolve("bin/tokentail")));
  }

  @Test
  void runsTheMainJob() throws Exception {
    Path log = LogFiles.write(folder.resolve("my logs/chat.log"), LogFiles.decodeLine(12));
    Map<String, String> environment =
        Map.of("JAVA_HOME", JAVA_HOME, "XDG_STATE_HOME", folder.resolve("my state").toString());

    try (Command run =
        new Command(folder, environment, launcher, "run", log, "--listen=127.0.0.1:0")) {
      Pattern url = Pattern.compile("http://\\S+/metrics");
      String address =
          Await.until("its address", () -> url.matcher(run.messages()), found -> found.find())
              .group();
      HttpRequest scrape = HttpRequest.newBuilder(URI.create(address)).build();
      HttpClient http = HttpClient.newHttpClient();
      Await.until(
          "the server's metrics",
          () -> http.send(scrape, BodyHandlers.ofString()).body(),
          page -> page.contains("server=\"chat\""));
      assertEquals(0, run.stop().status());
    }
  }

  @Test
  void javaOptsBeatTheLaunchersHeap() throws Exception {
    Map<String, String> environment =
        Map.of("JAVA_HOME", JAVA_HOME, "JAVA_OPTS", "-Xmx200m -XX:+PrintCommandLineFlags");
    Result result = Command.run(folder, environment, launcher, "ingest", "--help").succeeded();

    assertTrue(result.out().contains("-XX:MaxHeapSize=" + (200 << 20)), result.out());
  }

  @Test
  void startsFromItsArchiveAndDoesWithoutABrokenOne() throws Exception {
    // Java 17 does not archive the classes of a jar whose path has a space.
    Command.run(folder, Programs.require("tar"), "-xzf", Project.root().resolve(TARBALL))
        .succeeded();
    Path home = folder.resolve(NAME);
    Path launcher = home.resolve("bin/tokentail");
    Path log = home.resolve("examples/logs/sglang.log");
    Map<String, String> plain = Map.of("JAVA_HOME", JAVA_HOME);
    Result without = Command.run(folder, plain, launcher, "parse", log).succeeded();
    // The user's settings must not reach the commands that it tries out.
    Map<String, String> configured = Map.of("JAVA_HOME", JAVA_HOME, "TOKENTAIL_CONFIG", "none.yml");
    Command.run(folder, configured, launcher, "--prepare").succeeded();

    Map<String, String> traced = Map.of("JAVA_HOME", JAVA_HOME, "JAVA_OPTS", "-Xlog:class+load");
    String loaded = Command.run(folder, traced, launcher, "parse", log).succeeded().out();
    assertTrue(loaded.contains("tokentail.cli.ParseCommand source: shared objects file"));
    String agent = Command.run(folder, traced, launcher, "ingest", "--help").succeeded().out();
    assertTrue(agent.contains("tokentail.cli.IngestCommand source: shared objects file"));

    try (Stream<Path> archives = Files.list(home.resolve("cache"))) {
      for (Path archive : archives.toList()) {
        Files.writeString(archive, "no archive".repeat(1000));
      }
    }
    Result broken = Command.run(folder, plain, launcher, "parse", log).succeeded();
    assertEquals(without.err(), broken.err());
    assertEquals(without.out().lines().count(), broken.out().lines().count());
  }

  @Test
  void completesCommandsAndOptions() throws Exception {
    String script =
        """
        source "$0"
        complete_last() {
          COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
          _complete_tokentail 2>/dev/null
          echo "${COMPREPLY[*]}"
        }
        complete_last tokentail ing
        complete_last tokentail ingest --backfill
        """;
    Path completion = home.resolve("completion/tokentail.bash");
    Result result = Command.run(folder, Programs.require("bash"), "-c", script, completion);

    assertEquals(List.of("ingest", "--backfill-older"), result.out().lines().toList());
  }

  @Test
  void holdsWhatTheManualNames() {
    for (String file :
        List.of(
            "LICENSE",
            "docs/deploy.md",
            "examples/tokentail.yml",
            "examples/systemd/tokentail@.service",
            "grafana-dashboards/alerts/rules.yml",
            "grafana-dashboards/dashboards/fleet.json")) {
      assertTrue(Files.isRegularFile(home.resolve(file)), file);
    }
  }

  @Test
  void isWhatTheDockerfileUnpacks() throws Exception {
    String dockerfile = Files.readString(Project.root().resolve("Dockerfile"));

    assertTrue(dockerfile.contains("ADD " + TARBALL + " /opt/"));
    assertTrue(dockerfile.contains("/opt/" + NAME + "/bin/tokentail"));
  }
}
