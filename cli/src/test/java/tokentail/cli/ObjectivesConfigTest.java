package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.config.ConfigFile;
import tokentail.events.Failure;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.labels.LabelMatch;

class ObjectivesConfigTest {
  @TempDir Path folder;

  @Test
  void readsEveryKey() throws IOException {
    List<Objectives.Entry> entries =
        read("""
        - match: {model: "code-*", gpuType: a100}
          slow-ratio: 0.6
          min-speed: 5
          max-queue-wait: 2m
          max-ttft: 20s
          peers-by: [model, gpu]
        - ignore: [slow, decay]
        """)
            .entries();

    Objectives.Entry first = entries.get(0);
    assertEquals(
        new Objectives.Entry(
            first.match(),
            0.6,
            5.0,
            Duration.ofMinutes(2),
            Duration.ofSeconds(20),
            null,
            List.of("model", "gpu"),
            null,
            null,
            null,
            null),
        first);
    assertEquals(Set.of("model", "gpu_type"), first.match().tests().keySet());
    assertTrue(first.match().tests().get("model").test("code-org/32b"));
    assertFalse(first.match().tests().get("model").test("chat"));
    assertEquals(
        new Objectives.Entry(
            new LabelMatch(Map.of()),
            null,
            null,
            null,
            null,
            null,
            null,
            Set.of(IncidentKind.SLOW, IncidentKind.DECAY),
            null,
            null,
            null),
        entries.get(1));
  }

  @Test
  void namesTheWrongKeyOrValue() {
    Map.of(
            "- slow_ratio: 0.6",
                "unknown key \"slow_ratio\" in objective 1: did you mean \"slow-ratio\"?",
            "- {}\n- slow-ratio: 60",
                "slow-ratio in objective 2: '60' is not a share above 0 and below 1",
            "- min-speed: fast", "min-speed in objective 1: 'fast' is not tokens a second",
            "- max-ttft: 20", "max-ttft in objective 1: '20' is not a duration",
            "- ignore: [sloww]", "'sloww' is not a kind of incident: crashed, stalled",
            "- match: code-*", "match in objective 1 must be labels with globs",
            "- match: {model: \"[a\"}", "'[a' is not a glob",
            "- peers-by: [state]", "'state' is not a label of a server",
            "  slow-ratio: 0.6", "objectives must be a list")
        .forEach(
            (yaml, message) -> {
              String said = assertThrows(Failure.class, () -> read(yaml)).getMessage();
              assertTrue(said.contains(message), said);
            });
  }

  private Objectives read(String yaml) throws IOException {
    return new ConfigFile(
            Files.writeString(folder.resolve("c.yml"), "objectives:\n" + yaml), Set.of())
        .objectives();
  }
}
