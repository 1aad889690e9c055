package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A report's first line and exit status admit what it could not see. */
class HeadlineTest {
  @TempDir Path logs;

  private static String each(int seconds, IntFunction<String> line) {
    return IntStream.range(0, seconds).mapToObj(line).collect(Collectors.joining("\n", "", "\n"));
  }

  private static String time(int second) {
    return LocalTime.of(2, 0).plusSeconds(second).format(DateTimeFormatter.ISO_LOCAL_TIME);
  }

  private static String decode(int second, int tps) {
    return "[2026-03-19 %s] Decode batch, #running-req: 8, #token: 900, gen throughput (token/s): %d.0, #queue-req: 0"
        .formatted(time(second), tps);
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(logs.resolve(name), text);
  }

  /** The exit status, and then the report. */
  private String report(Object... options) {
    Tokentail.Result result =
        Tokentail.inProcess(
            Stream.concat(
                    Stream.of("report", logs, "--timezone=UTC", "--fail-on=any"),
                    Stream.of(options))
                .toArray());
    return result.status() + " " + result.out();
  }

  private static void assertBegins(String expected, String report) {
    assertTrue(report.startsWith(expected), report);
  }

  @Test
  void damagedInput() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(each(9000, second -> decode(second, 300 + second % 17)).getBytes(UTF_8));
    }
    Files.write(logs.resolve("a.log.gz"), Arrays.copyOf(packed.toByteArray(), packed.size() / 2));
    assertBegins(
        "1 No incident in the part that could be judged. 1 path could not be read, or not whole.",
        report());
    assertTrue(report("--format=html").contains("Fetch it again"));
  }

  @Test
  void serversPastTheLimit() throws IOException {
    write("a.log", each(9, second -> decode(second, 300)));
    write("b.log", each(9, second -> decode(second, 300)));
    assertBegins(
        "1 No incident in the part that could be judged. Servers past --max-servers",
        report("--max-servers=1"));
  }

  @Test
  void twoUnitsInOneText() throws IOException {
    IntFunction<String> line =
        second -> "Mar 19 " + time(second) + " gpu1 python3[%d]: " + decode(second, 300);
    write("a.log", each(600, second -> line.apply(second).formatted(second < 300 ? 20 : 30)));
    assertBegins("0 No incident: ", report());
    write(
        "a.log",
        each(600, second -> line.apply(second).formatted(second < 300 ? 20 + second % 2 : 20)));
    assertBegins(
        "1 No incident in the part that could be judged. Several servers write to 1 log", report());
  }

  @Test
  void aGatewayWhoseRequestsMostlyFail() throws IOException {
    Path log =
        write(
            "a.jsonl",
            each(
                60,
                second ->
                    "{\"time\": \"2026-03-19T%sZ\", \"model\": \"owl\", \"status\": %d, \"latency_ms\": 5, \"output_tokens\": 9}"
                        .formatted(time(second), second % 6 == 0 ? 200 : 502)));
    assertBegins("3 Most requests failed in runs of 1 benchmark.", report());
    assertTrue(report().contains("50 of 60 requests failed"));
    assertBegins(
        "3 1 incident on 1 server: 1 failing.",
        report("--config", write(".live.yml", "sources: [{paths: '" + log + "', origin: log}]")));
  }

  @Test
  void aKnownEngineWithNoStatistics() throws IOException {
    write(
        "a.log",
        "(EngineCore_DP0 pid=41) INFO 03-19 02:00:00 [cuda.py:229] Using Flash Attention backend.\n");
    assertTrue(
        report()
            .contains(
                "a.log: it has no statistics and no requests, though it is a log of vllm. Run tokentail parse"),
        this::report);
  }

  @Test
  void aRange() throws IOException {
    write("a.log", each(3000, second -> decode(second, second < 900 ? 300 : 100)));
    assertBegins("0 No incident: healthy", report("--to=2026-03-19T02:10:00Z"));
    assertFalse(report("--to=2026-03-19T02:10:00Z").contains("hung"));
    assertBegins(
        "1 Nothing was logged in that range. The input runs from 2026-03-19 02:00:00 to",
        report("--from=2026-03-20T00:00:00Z"));
    assertTrue(report().contains("Not over at its last line, after 35 min"), this::report);
    assertTrue(report("--from=2026-03-19T02:30:00Z").contains("answers took 3 times as long"));
  }

  @Test
  void bareRowsInFilesOfUnlikeNamesAreNotPooled() throws IOException {
    for (String name : List.of("owl-1", "owl-2", "lark", "c2", "c32")) {
      write(
          name + ".jsonl",
          each(
              5,
              row ->
                  "{\"ttft\": 0.%d, \"latency\": 2, \"output_tokens\": 9}"
                      .formatted(row + name.length())));
    }
    JsonNode kinds =
        new ObjectMapper().readTree(report("--format=json").substring(2)).at("/results/0/kinds");
    assertEquals(Set.of("owl", "lark", "c2", "c32"), Set.copyOf(kinds.findValuesAsText("tag")));
  }
}
