package tokentail.cli.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tokentail.cli.Project;
import tokentail.events.EventReader;
import tokentail.events.EventWriter;
import tokentail.events.Failure;
import tokentail.events.Observation;
import tokentail.ingest.parse.LogParser;
import tokentail.ingest.parse.ParserSink;
import tokentail.ingest.parse.ReadTime;
import tokentail.ingest.parse.Skip;
import tokentail.ingest.tail.find.FileSpec;

/** From the YAML of a format to the events of a log. */
class OwnFormatsTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Path EXAMPLES = Project.root().resolve("examples/formats");

  @TempDir Path folder;
  private final List<Skip> skips = new ArrayList<>();

  @Test
  void readsTheExamples() throws IOException {
    List<FileSpec> sources = sources(EXAMPLES.resolve("tokentail.yml"));
    assertEvents(
        read(sources.get(0), Files.readString(EXAMPLES.resolve("litellm.jsonl"))),
        "{origin: log, time: '2026-03-19T02:16:12.250Z', model: chat, ttft_seconds: 0.25, duration_seconds: 2.25, decode_tps: 40.0, failed: false, request_labels: {tenant: search, upstream: 'http://gpu-a:8000/v1'}}",
        "{failed: false, prompt_tokens: 121}",
        "{failed: true, ttft_seconds: null}");
    assertEvents(
        read(sources.get(1), Files.readString(EXAMPLES.resolve("nginx.log"))),
        "{time: '2026-03-19T02:16:10Z', duration_seconds: 2.41, failed: false}",
        "{failed: true, request_labels: {upstream: '192.0.2.22:8000'}}");
    assertEvents(
        read(sources.get(2), Files.readString(EXAMPLES.resolve("lmdeploy.log"))),
        "{type: decode_batch, engine: lmdeploy, worker: DP0, generation_tps: 305.0, token_usage: 0.125}",
        "{type: http_request}",
        "{running_requests: 9, queued_requests: 2, prefix_cache_hit_rate: 0.31}");
  }

  @Test
  void eachKeyOfAListHasItsOwnUnit() throws IOException {
    assertEvents(
        read(
            "format: {fields: {ttft_seconds: [first_ms, first_s]}}",
            "{\"first_ms\":500}",
            "{\"first_s\":0.25}"),
        "{ttft_seconds: 0.5}",
        "{ttft_seconds: 0.25}");
  }

  @Test
  void onlyAConditionThatHoldsCanBlameTheClient() throws IOException {
    assertEvents(
        read(
            "format: {fields: {duration: took_ms}, failed: [error, took_ms > 30000]}",
            "{\"took_ms\":412,\"error\":\"down\"}"),
        "{failed: true, client_error: null}");
  }

  @Test
  void readsARecordInsideWrappersAndEnvelopes() throws IOException {
    String record = "{\"t\":{\"first\":250},\"http.status\":200,\"prompt\":\"SECRET\"}";
    String pod = "\"kubernetes\":{\"pod_name\":\"gw-0\",\"host\":\"n1\"}";
    String quoted = JSON.writeValueAsString(record + "\n");
    List<JsonNode> events =
        read(
            "origin: log, format: {fields: {ttft: t.first ms}, failed: http.status}",
            record,
            record,
            "[2026-03-19 02:16:10] INFO {main} " + record,
            "gw-1  | " + record.replace("200", "503"),
            "{\"log\":" + quoted + ",\"stream\":\"stdout\",\"time\":\"2026-03-19T02:16:11Z\"}",
            "{\"date\":1773886572.0,\"log\":" + quoted + "," + pod + "}",
            "kube.gw: [1773886573.0, {" + pod + "," + record.substring(1) + "]",
            "{\"level\":\"info\",\"message\":" + quoted + "}");
    assertEvents(
        events,
        "{ttft_seconds: 0.25, origin: log, mixed_models: true}",
        "{ttft_seconds: 0.25}",
        "{ttft_seconds: 0.25, time: '2026-03-19T02:16:10Z'}",
        "{server: gw-1, failed: true}",
        "{ttft_seconds: 0.25, time: '2026-03-19T02:16:11Z'}",
        "{ttft_seconds: 0.25, time: '2026-03-19T02:16:12Z', labels: {node: n1}}",
        "{ttft_seconds: 0.25, time: '2026-03-19T02:16:13Z', labels: {node: n1}}",
        "{ttft_seconds: 0.25}");
  }

  @Test
  void logfmtNeedsNoMappingForKeysCalledLikeFields() throws IOException {
    assertEvents(
        read(
            "format: logfmt",
            "ts=1773886570500 msg=\"say ttft=9 SECRET\" model=\"my model\" ttft=120ms duration=1m30s",
            "level=info msg=started",
            "level=error error=\"SECRET\" model=m",
            "running_requests=3 generation_tps=90.5 token_usage=45%",
            "new_tokens=512 cached_tokens=64 queued_requests=0"),
        "{origin: result, time: '2026-03-19T02:16:10.500Z', model: my model, ttft_seconds: 0.12, duration_seconds: 90.0}",
        "{failed: true}",
        "{type: decode_batch, origin: log, token_usage: 0.45}",
        "{type: prefill_batch, new_tokens: 512, cached_tokens: 64}");
  }

  @Test
  void aPatternCanStartWithAStampAndAListIsTriedInOrder() throws IOException {
    assertEvents(
        read(
            """
            format: [{pattern: '^(?P<time>\\S+) done in (?P<took>\\d+)', fields: {duration: {from: took, unit: us}}},
              {pattern: '^(?<at>.{16}) wait (?<queue_ms>\\d+)', fields: {time: {from: at, layout: 'dd.MM.yyyy HH:mm'}}}]""",
            "2026-03-19T02:16:10Z done in 1500",
            "gw-1 | 2026-03-19T02:16:11Z done in 2500",
            "19.03.2026 02:17 wait 40"),
        "{time: '2026-03-19T02:16:10Z', duration_seconds: 0.0015}",
        "{time: '2026-03-19T02:16:11Z', server: gw-1}",
        "{time: '2026-03-19T02:17:00Z', queue_seconds: 0.04}");
  }

  @Test
  void aFailedRequestGivesTheSameEventWithAFormatAndWithout() throws IOException {
    String row =
        "{\"error\":\"timeout\",\"ttft\":0.1,\"queue_seconds\":2,\"prompt_tokens\":9,\"finish_reason\":\"abort\"}";

    List<JsonNode> builtIn = read("origin: result", row);

    assertEvents(
        builtIn, "{failed: true, prompt_tokens: 9, queue_seconds: 2.0, finish_reason: null}");
    assertEquals(
        builtIn,
        read(
            "format: {fields: {ttft: ttft, queue: queue_seconds, prompt_tokens: prompt_tokens, finish_reason: finish_reason}}",
            row));
  }

  @Test
  void takesNoValueFromALineThatIsCutOff() throws IOException {
    assertEvents(read(source("format: logfmt"), "ttft=1.5s\nttft=12"), "{ttft_seconds: 1.5}");
    assertEquals(List.of(Skip.CUT_OFF), skips);
  }

  @Test
  void aLineThatWouldHangABacktrackingMatcherIsPassedOver() throws IOException {
    assertEvents(
        read("format: {pattern: '^(a+)+ (?P<ttft>\\d)$'}", "a".repeat(100_000) + "!", "aa 2"),
        "{ttft_seconds: 2.0}");
  }

  @Test
  void readsStatusesCamelCaseAndGenAiNamesWithNoFormat() throws IOException {
    assertEvents(
        read(
            "origin: log",
            "{\"status\":500,\"ttft\":0.1}",
            "{\"statusCode\":200,\"ttftMs\":100,\"completionTokens\":7,\"requestId\":\"r\"}",
            "{\"status\":\"failed\",\"model\":\"m\"}",
            "{\"status\":\"error\",\"msg\":\"disk full\"}",
            "{\"attributes\":{\"gen_ai.usage.output_tokens\":9,\"gen_ai.response.finish_reasons\":[\"stop\"]},\"start_time\":\"2026-03-19T02:16:10Z\",\"end_time\":\"2026-03-19T02:16:12Z\"}",
            "{\"gen_ai\":{\"request\":{\"model\":\"m\"}},\"error.type\":\"timeout\"}",
            "requestId,ttftMs,promptTokens,status",
            "a,200,5,200",
            "b,3,5,Error"),
        "{failed: true, origin: log, ttft_seconds: null}",
        "{failed: false, ttft_seconds: 0.1, completion_tokens: 7, request_id: r}",
        "{failed: true}",
        "{completion_tokens: 9, finish_reason: stop, duration_seconds: 2.0}",
        "{failed: true, model: m}",
        "{request_id: a, ttft_seconds: 0.2, prompt_tokens: 5, failed: false, origin: log}",
        "{request_id: b, failed: true}");
  }

  @Test
  void namesTheKeyOfAMistake() {
    Map.ofEntries(
            Map.entry("origin: live", "origin is \"live\""),
            Map.entry("format: xml", "in format, type: write json"),
            Map.entry("format: json", "fields names no figure"),
            Map.entry("format: {patern: x}", "did you mean \"pattern\""),
            Map.entry("format: {fields: {promt_tokens: x}}", "did you mean \"prompt_tokens\""),
            Map.entry(
                "format: [logfmt, {fields: {ttft: x days}}]",
                "in format 2, ttft: unit is \"days\""),
            Map.entry("format: {fields: {ttft: x, model: m ms}}", "model: unit is \"ms\""),
            Map.entry("format: {pattern: '(?=x)'}", "in format, pattern: "),
            Map.entry("format: {pattern: '((a{999}){999}){999}'}", "pattern: it is too large"),
            Map.entry(
                "format: {pattern: '(?P<a>x)', fields: {ttft: b}}",
                "ttft_seconds: the pattern has no group (?P<b>"),
            Map.entry(
                "format: {fields: {ttft: x}, labels: [model]}", "labels: \"model\" is one of"),
            Map.entry(
                "format: {fields: {ttft: x}, labels: [a, b, c, d, e]}", "labels has more than 4"),
            Map.entry(
                "format: {fields: {ttft: x}, labels: {who: headers.authorization}}",
                "labels: \"headers.authorization\" is named like"),
            Map.entry("format: {fields: {ttft: x, tag: prompt}}", "tag: \"prompt\" is named like"),
            Map.entry(
                "format: {fields: {ttft: x, generation_tps: y}}",
                "generation_tps is not a field of a request"),
            Map.entry(
                "format: {fields: {ttft: x}, failed: status > bad}", "failed: > needs a number"),
            Map.entry("format: {fields: {ttft: x, time: {layout: '%Y-%m-%d'}}}", "time: layout"),
            Map.entry("format: {fields: {ttft: a..b}}", "\"a..b\" is not a path"))
        .forEach(
            (yaml, message) -> {
              String said = assertThrows(Failure.class, () -> source(yaml), yaml).getMessage();
              assertTrue(said.contains(message), said);
            });
  }

  private static void assertEvents(List<JsonNode> events, String... expected) throws IOException {
    assertEquals(expected.length, events.size(), events::toString);
    for (int i = 0; i < expected.length; i++) {
      JsonNode event = events.get(i);
      for (Map.Entry<String, JsonNode> field :
          new YAMLMapper().readTree(expected[i]).properties()) {
        assertEquals(
            field.getValue().isNull() ? null : field.getValue(),
            event.get(field.getKey()),
            event::toString);
      }
      assertFalse(event.toString().contains("SECRET") || event.toString().contains("sky"));
    }
  }

  private static List<FileSpec> sources(Path config) {
    return new ConfigFile(config, Set.of()).sources(ZoneOffset.UTC).files();
  }

  private FileSpec source(String keys) throws IOException {
    return sources(
            Files.writeString(folder.resolve("c.yml"), "sources: [{paths: x, " + keys + "}]"))
        .get(0);
  }

  private List<JsonNode> read(String keys, String... lines) throws IOException {
    return read(source(keys), String.join("\r\n", lines) + "\r\n");
  }

  private List<JsonNode> read(FileSpec source, String log) throws IOException {
    List<Observation> events = new ArrayList<>();
    ParserSink sink =
        new ParserSink() {
          @Override
          public void event(Observation event) {
            events.add(event);
          }

          @Override
          public void lines(long read, long recognised) {}

          @Override
          public void skipped(Skip reason, long offset) {
            skips.add(reason);
          }

          @Override
          public void advice(String message) {}
        };
    LogParser parser =
        new LogParser(source.config().parserSettings("h", "s", Map.of()), sink, null);
    ReadTime time = new ReadTime(0, 0, true);
    byte[] bytes = log.getBytes(UTF_8);
    parser.open(1, "/log", 0);
    parser.feed(bytes, 0, bytes.length, time);
    parser.endOfInput(time);
    assertFalse(parser.checkpoint().state().toString().contains("SECRET"));
    List<JsonNode> json = new ArrayList<>();
    for (Observation event : events) {
      byte[] written = new EventWriter().toBytes(event);
      assertEquals(event, new EventReader().read(written));
      json.add(JSON.readTree(written));
    }
    return json;
  }
}
