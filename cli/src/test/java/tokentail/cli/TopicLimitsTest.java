package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Records of a source topic that are huge, split, binary or in the wrong partition. */
@Tag("slow")
class TopicLimitsTest {
  private final NumberedLog chat = new NumberedLog(Path.of("chat"));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"zstd", "gzip"})
  void readsABacklogThatExpandsPastTheHeapAndSkipsAHugeRecord(String codec) throws Exception {
    ShippedTopic topic = new ShippedTopic(folder, 1);
    Map<String, Object> settings =
        Map.of(
            "compression.type",
            codec,
            "batch.size",
            1 << 20,
            "max.request.size",
            200 << 20,
            "buffer.memory",
            200 << 20);
    String prompt = "[2026-03-02 10:00:00] Receive: obj='" + "word ".repeat(3_000) + "'\n";
    topic.send(
        settings,
        0,
        "chat",
        Stream.generate(() -> (prompt + chat.next(1)).getBytes(UTF_8)).limit(24_000));
    topic.send(
        settings,
        0,
        "chat",
        Stream.of(chat.next(1).getBytes(UTF_8), new byte[190 << 20], chat.next(1).getBytes(UTF_8)));

    String said = topic.ingestOnce().succeeded().err();

    assertTrue(said.contains("skipped at offset 24001: the record expands past the limit"), said);
    try (Committed committed = topic.committed()) {
      committed.assertHolds(chat);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"CRI", "Fluent Bit", "OTLP"})
  void joinsASplitLineAcrossRestarts(String form) throws Exception {
    ShippedTopic topic = new ShippedTopic(folder, 1);
    String before = chat.next(1).strip();
    String line = chat.next(1).strip();
    topic.send(0, "chat", piece(form, "F", before), piece(form, "P", line.substring(0, 30)));
    topic.send(0, "code", NumberedLog.line(0));
    topic.ingestOnce().succeeded();
    topic.send(0, "chat", piece(form, "P", line.substring(30, 60)));
    topic.ingestOnce().succeeded();
    topic.send(0, "chat", piece(form, "F", line.substring(60)));
    assertFalse(topic.ingestOnce().succeeded().err().contains("warning"));

    try (Committed committed = topic.committed()) {
      assertEquals("{0, 1}", committed.catchUp().tally("chat").seen.toString());
      assertEquals(0, committed.tally("chat").repeated + committed.tally("code").repeated);
    }
  }

  private static String piece(String form, String flag, String text) {
    String cri = "2026-03-02T10:00:00Z stderr " + flag + " " + text;
    return switch (form) {
      case "CRI" -> cri;
      case "OTLP" ->
          """
          {"resourceLogs":[{"scopeLogs":[{"logRecords":[{"body":{"stringValue":"2026-03-02T10:00:00Z stdout F noise"}},\
          {"body":{"stringValue":"%s"}}]}]}]}"""
              .formatted(cri);
      default -> ShippedTopic.envelope("gpu7", "chat", flag, text);
    };
  }

  @Test
  void countsASplitLineWhoseStartHasExpiredAndDoesNotBelieveItsRest() throws Exception {
    ShippedTopic topic = new ShippedTopic(folder, 1);
    topic.send(0, "chat", piece("CRI", "P", "[2026-03-02 10:00:00] Receive: obj='"));
    topic.ingestOnce().succeeded();
    try (Admin admin = topic.broker.cluster().admin()) {
      admin
          .deleteRecords(Map.of(new TopicPartition(topic.name, 0), RecordsToDelete.beforeOffset(1)))
          .all()
          .get();
    }
    topic.send(0, "chat", piece("CRI", "F", NumberedLog.line(7).strip()), chat.next(1));

    String said = topic.ingestOnce().succeeded().err();

    assertTrue(said.contains("the record is cut off"), said);
    try (Committed committed = topic.committed()) {
      assertEquals("{0}", committed.catchUp().tally("chat").seen.toString());
    }
  }

  @Test
  void readsTheCollectorsProtobufAndRefusesItInAFile() throws Exception {
    Path record = Project.root().resolve("cli/src/test/resources/otlp/two-pods.bin");
    ShippedTopic topic = new ShippedTopic(folder, 1);
    topic.send(Map.of(), 0, null, Stream.of(Files.readAllBytes(record)));
    topic.ingestOnce().succeeded();

    try (Committed committed = topic.committed()) {
      assertEquals("{100}", committed.catchUp().tally("llm/chat/server").seen.toString());
      assertEquals("{200}", committed.tally("llm/code/server").seen.toString());
    }
    Tokentail.Result parsed = Tokentail.inProcess("parse", record);
    assertEquals("", parsed.out());
    assertTrue(parsed.err().contains("format: json"), parsed.err());
  }

  @Test
  void refusesKeylessRecordsOnlyOnceTheySpreadAServer() throws Exception {
    ShippedTopic topic = new ShippedTopic(folder, 2);
    topic.send(0, null, ShippedTopic.envelope("gpu7", "chat", "F", chat.next(1)));
    topic.ingestOnce().succeeded();
    topic.send(0, null, ShippedTopic.envelope("gpu7", "chat", "F", chat.next(1)));
    topic.send(1, null, ShippedTopic.envelope("gpu7", "chat", "F", chat.next(1)));

    Tokentail.Result refused = topic.ingestOnce();

    assertEquals(1, refused.status());
    assertTrue(refused.err().contains("key them by node"), refused.err());
  }
}
