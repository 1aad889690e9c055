package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.ParameterException;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.ingest.tail.find.FileSpec;

class OptionsTest {
  @TempDir Path folder;

  private RunCommand parse(String yaml, Map<String, String> environment, String... flags)
      throws IOException {
    Path config = Files.writeString(folder.resolve("tokentail.yml"), yaml);
    String[] args =
        Stream.concat(Stream.of("run", "--config", config.toString()), Stream.of(flags))
            .toArray(String[]::new);
    return Main.commandLine(environment, OutputStream.nullOutputStream(), args)
        .parseArgs(args)
        .subcommand()
        .commandSpec()
        .commandLine()
        .getCommand();
  }

  @Test
  void aFlagBeatsTheEnvironmentWhichBeatsTheFile() throws IOException {
    RunCommand run =
        parse(
            "\uFEFFtopic: file\r\ngroup: file\r\nidle-after: 1h30m\r\nbootstrap-server: [a:1, b:2]\r\nmax-held-bytes: 2MiB\r\nonce: true\r\n",
            Map.of("TOKENTAIL_TOPIC", "environment", "TOKENTAIL_GROUP", "environment"),
            "--topic",
            "flag");
    assertEquals("flag", run.kafka.topic);
    assertEquals("environment", run.kafka.group);
    assertEquals(Duration.ofMinutes(90), run.fleet.idleAfter);
    assertEquals("a:1,b:2", run.kafka.bootstrapServers);
    assertEquals(2 << 20, run.follow.maxHeldBytes);
  }

  @Test
  void takesACommitIntervalThatAnAgentCanKeep() throws IOException {
    assertEquals(Duration.ofMillis(200), parse("", Map.of()).follow.commitInterval.duration());
    assertEquals(
        Duration.ofSeconds(5),
        parse("commit-interval: 5s", Map.of()).follow.commitInterval.duration());
    for (String outside : List.of("199ms", "6s")) {
      var refused =
          assertThrows(
              ParameterException.class, () -> parse("", Map.of(), "--commit-interval", outside));
      assertTrue(refused.getMessage().contains("from 200ms"), refused.getMessage());
    }
  }

  @Test
  void hasTheDocumentedDefaults() throws IOException {
    RunCommand run = parse("# nothing\n", Map.of());
    assertEquals(new InetSocketAddress(InetAddress.getLoopbackAddress(), 9477), run.fleet.listen);
    assertEquals(
        new ExportSettings(
            Duration.ofSeconds(30),
            Duration.ofHours(24),
            20_000,
            ExportSettings.DEFAULT_MAX_SERIES,
            Objectives.NONE),
        run.fleet.settings());
    assertEquals("tokentail.events", run.kafka.topic);
    assertEquals(Duration.ofDays(30), run.kafka.retention);
    assertEquals(10_000, run.source.maxFiles);
  }

  @Test
  void readsTheExampleConfig() throws IOException {
    RunCommand run =
        parse(
            Files.readString(Project.root().resolve("examples/tokentail.yml")),
            Map.of(),
            "--timezone",
            "UTC");
    List<FileSpec> sources = run.source.sources(List.of());
    assertEquals(Map.of("team", "search"), sources.get(0).config().labels());
    assertEquals(
        List.of(ZoneId.of("UTC"), ZoneId.of("Europe/Berlin")),
        List.of(sources.get(0).config().zone(), sources.get(1).config().zone()));
    assertEquals(0.001, sources.get(2).config().bareUnitSeconds());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      sources: [{paths: a, lables: {}}]            | did you mean "labels"
      sources: [{server: a}]                       | has no paths
      sources: {paths: a}                          | must be a list
      sources: [{paths: a, labels: {host: x}}]     | one of tokentail's own
      sources: [{paths: "/{model}/a"}]             | one of tokentail's own
      sources: [{paths: a, labels: {my-team: x}}]  | not a Prometheus label name
      sources: [{paths: a, server: "{job}"}]       | put it in every path
      sources: [{paths: a, bare-unit: h}]          | write s or ms
      sources: [{paths: a, timezone: Mars}]        | not a time zone
      sources: [{paths: "[z-a]"}]                  | not a valid glob
      topic: [                                     | not valid YAML
      topic: a/b                                   | not a Kafka name
      partitions: 0                                | above 0
      just words                                   | key: value
      """)
  void explainsAWrongConfig(String yaml, String explanation) {
    String message =
        assertThrows(ParameterException.class, () -> parse(yaml, Map.of())).getMessage();
    assertTrue(message.contains(explanation), message);
  }

  @Test
  void documentsEveryOption() throws IOException {
    String manual = Files.readString(Project.root().resolve("docs/commands.md"));
    assertEquals(
        List.of(),
        Main.commandLine(Map.of(), OutputStream.nullOutputStream())
            .getSubcommands()
            .values()
            .stream()
            .flatMap(command -> command.getCommandSpec().optionsMap().keySet().stream())
            .filter(flag -> flag.startsWith("--") && !manual.contains("`" + flag))
            .distinct()
            .toList());
  }
}
