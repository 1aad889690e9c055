package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AgentJobTest {
  @TempDir Path folder;

  private String jobOf(String config) throws IOException {
    return AgentJob.of(
        Map.of(),
        "ingest",
        "--config",
        Files.writeString(folder.resolve("c.yml"), config).toString());
  }

  @Test
  void goesByWhatTheConfigMeans() throws IOException {
    assertEquals("topic", jobOf("sources: [{kafka-topic: logs}]"));
    assertEquals("ingest", jobOf("sources: [{paths: /logs/kafka-topic}]"));
    assertEquals("once", jobOf("once: true\nsources: [{paths: /logs}]"));
  }

  @Test
  void goesByTheEnvironment() {
    assertEquals("once", AgentJob.of(Map.of("TOKENTAIL_ONCE", "true"), "ingest", "/logs"));
  }
}
