package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.events.kafka.TopicCreator;
import tokentail.events.kafka.Topics;

/** Today's agent carries on from the positions that release 48f71bf stored for each source. */
@Tag("slow")
class ReleasedSourcesTest {
  private static final Path FIXTURES =
      Project.root().resolve("cli/src/test/resources/released-48f71bf");

  private final TestBroker broker = TestBroker.shared();
  private final String topic = broker.newTopic();
  private final String shipped = broker.newTopic();
  private final List<String> lines = new ArrayList<>();
  private String shippedId = "";

  @TempDir Path folder;

  @BeforeEach
  void addALineToWhatTheReleaseRead() throws IOException {
    lines.addAll(Files.readAllLines(FIXTURES.resolve("lines.log")));
    lines.add(NumberedLog.line(10).strip());
  }

  @Test
  void files() throws Exception {
    Path logs = Files.createDirectory(folder.resolve("logs"));
    Files.write(logs.resolve("chat.log.2"), lines.subList(0, 6));
    Files.write(logs.resolve("chat.log.1"), lines.subList(6, lines.size()));
    assertGivesOnlyTheNewLine("files");
  }

  @Test
  void journal() throws Exception {
    new Journal(folder)
        .exported(FIXTURES.resolve("journal.export"))
        .lines("chat.service", NumberedLog.line(10))
        .write("first");
    assertGivesOnlyTheNewLine("journal");
  }

  @Test
  void topic() throws Exception {
    try (Admin admin = broker.cluster().admin()) {
      shippedId =
          admin
              .createTopics(List.of(new NewTopic(shipped, 1, (short) 1)))
              .topicId(shipped)
              .get()
              .toString();
    }
    lines.forEach(line -> broker.send(shipped, "chat", line));
    assertGivesOnlyTheNewLine("topic");
  }

  private void assertGivesOnlyTheNewLine(String source) throws Exception {
    TopicCreator.ensure(
        broker.cluster(), new Topics(topic, "unused", 1, Duration.ofDays(1), -1).forIngest());
    for (String record : fixture(source + ".tsv").lines().toList()) {
      int tab = record.lastIndexOf('\t');
      broker.send(topic + ".positions", record.substring(0, tab), record.substring(tab + 1));
    }
    Path config = Files.writeString(folder.resolve("config.yml"), fixture(source + ".yml"));

    String said =
        Tokentail.run(
                "ingest",
                "--once",
                "--config",
                config,
                "--bootstrap-servers",
                broker.bootstrapServers(),
                "--topic",
                topic,
                "--host-name",
                "host")
            .succeeded()
            .err();

    assertFalse(said.contains("warning"), said);
    String events =
        Tokentail.run("replay", "--bootstrap-servers", broker.bootstrapServers(), "--topic", topic)
            .succeeded()
            .out();
    assertEquals(1, events.lines().count(), events);
    JsonNode event = new ObjectMapper().readTree(events);
    assertEquals(
        "chat qwen 10",
        event.path("server").asText()
            + " "
            + event.path("model").asText()
            + " "
            + event.path("used_tokens"));
  }

  /** The fixture, with this test's folder and topic in place of those that the release read. */
  private String fixture(String name) throws IOException {
    return Files.readString(FIXTURES.resolve(name))
        .replace("/tmp/tokentail-fixture", folder.toRealPath().toString())
        .replaceAll("(kafka:|kafka-topic: )lines", "$1" + shipped)
        .replaceAll("(\"topic_id\":\")[^\"]+", "$1" + shippedId);
  }
}
