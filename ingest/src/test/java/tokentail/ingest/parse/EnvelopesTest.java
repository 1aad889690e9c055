package tokentail.ingest.parse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.ingest.parse.own.SourceFormats;

class EnvelopesTest {
  private static final String TIME = "2026-03-19T09:00:00.500Z";
  private static final String DECODE =
      "[2026-03-19 02:16:10] Decode batch. #running-req: 7, #token: 100, token usage: 0.10,"
          + " gen throughput (token/s): 50.00, #queue-req: 12";
  private static final String POD =
      "'kubernetes':{'pod_name':'p','namespace_name':'ns','container_name':'c','host':'n1'}";
  private static final String JOURNAL = "{'__REALTIME_TIMESTAMP':'1773910800500000','_HOSTNAME':";

  /** Apostrophes stand for quotation marks, LINE for a batch line and WHEN for a stamp. */
  private static String fill(String template) {
    return template.replace('\'', '"').replace("LINE", DECODE).replace("WHEN", TIME) + "\n";
  }

  private static List<String> writers(Reading log) {
    return log.events.stream()
        .map(
            event ->
                event.source().server() + "@" + event.source().labels().getOrDefault("node", ""))
        .toList();
  }

  static Stream<Arguments> shapes() {
    String bytes = Arrays.toString(("\033[32m" + DECODE + "\033[0m").getBytes(UTF_8));
    String unit = JOURNAL + "'n1','_SYSTEMD_UNIT':'a.service','MESSAGE':";
    return Stream.of(
        Arguments.of(unit + "'LINE'}", "a.service@n1"),
        Arguments.of(unit + bytes + "}", "a.service@n1"),
        Arguments.of("data: " + unit + "'LINE'}", "a.service@n1"),
        Arguments.of(unit.replace(",", ",\n\t") + "'LINE'\n}", "a.service@n1"),
        Arguments.of("{'date':1773910800.5,'log':'LINE'," + POD + "}", "ns/p/c@n1"),
        Arguments.of("{'log':'LINE','stream':'stderr','time':'WHEN'," + POD + "}", "ns/p/c@n1"),
        Arguments.of(
            "{'@timestamp':1773999999.0,'log':'WHEN stderr F LINE\\n'," + POD + "}", "ns/p/c@n1"),
        Arguments.of("[1773910800.5, {'log':'LINE','path':'/var/log/x.log'}]", "x@"),
        Arguments.of("[[1773910800.5, {}], {'log':'LINE'}]", "server@"),
        Arguments.of("llm.a: [1773910800.5, {'log':'LINE'}]", "llm.a@"),
        Arguments.of("WHEN\tllm.a\t{'message':'LINE','hostname':'n1'}", "llm.a@n1"),
        Arguments.of(
            "{'source_type':'docker_logs','container_name':'llm','host':'n1','timestamp':'WHEN','message':'LINE'}",
            "llm@n1"),
        Arguments.of(
            "{'source_type':'file','file':'/var/log/pods/ns_p_1a/c/0.log','host':'n1','timestamp':'WHEN','message':'LINE'}",
            "ns/p/c@n1"),
        Arguments.of(
            "{'labels':{'namespace':'ns','pod':'p','container':'c','node_name':'n1'},'line':'LINE','timestamp':'WHEN'}",
            "ns/p/c@n1"),
        Arguments.of(
            "{'@timestamp':'WHEN','message':'LINE','log':{'file':{'path':'/x.log'}},'host':{'name':'n1'}}",
            "x@n1"),
        Arguments.of(otlp(1), "p@n1"),
        Arguments.of("<14>1 WHEN n1 llm 4 - [a b=']'] LINE", "server@n1"),
        Arguments.of("WHEN n1 llm[4]: LINE", "server@n1"),
        Arguments.of("WHEN gpu-1 llm: LINE", "server@gpu-1"),
        Arguments.of("1773910800.500000 n1 llm[4]: LINE", "server@n1"));
  }

  private static String otlp(int records) {
    String record = "{'timeUnixNano':'1773910800500000000','body':{'stringValue':'LINE'}}";
    return "{'resourceLogs':[{'resource':{'attributes':[{'key':'k8s.pod.name','value':{'stringValue':'p'}},"
        + "{'key':'k8s.node.name','value':{'stringValue':'n1'}}]},'scopeLogs':[{'logRecords':["
        + String.join(",", Collections.nCopies(records, record))
        + "]}]}]}";
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void theEnvelopeGivesTimeServerAndNode(String template, String writer) {
    Reading log = Reading.of(fill(template));
    assertEquals(List.of(writer), writers(log));
    assertEquals(List.of(TIME), log.field("time"));
    assertEquals(List.of(), log.skips);
    assertEquals(log.json(), restartedAtEveryByte(fill(template)).json());
  }

  private static Reading restartedAtEveryByte(String text) {
    Reading log = new Reading();
    for (byte b : text.getBytes(UTF_8)) {
      log.append(new byte[] {b}).restart();
    }
    return log.end();
  }

  @Test
  void everyEngineReadsAlikeInAnEnvelope() throws IOException {
    for (Named<Path> sample : FormatsTest.samples()) {
      if (sample.getName().matches("(sglang|vllm|llamacpp|tgi|trtllm).*")) {
        String text = Files.readString(sample.getPayload());
        StringBuilder shipped = new StringBuilder();
        for (String line : text.split("\n", 0)) {
          shipped
              .append(
                  Reading.JSON
                      .createObjectNode()
                      .put("source_type", "file")
                      .put("host", "n1")
                      .put("message", line))
              .append('\n');
        }
        String[] varying = {"offset", "labels"};
        assertEquals(
            Reading.of(text).json(varying),
            Reading.of(shipped.toString()).json(varying),
            sample.getName());
      }
    }
  }

  @Test
  void eachOfManyRecordsInALineIsGivenOnce() {
    assertEquals(3, restartedAtEveryByte(fill(otlp(3))).events.size());
  }

  @Test
  void aUnitFailsOnlyOnItsOwnNode() {
    String lines = "";
    for (String writer :
        List.of("'n1','_SYSTEMD_UNIT':'a", "'n2','_SYSTEMD_UNIT':'a", "'n2','_SYSTEMD_UNIT':'b")) {
      lines += fill(JOURNAL + writer + ".service','MESSAGE':'LINE'}");
    }
    Reading log = new Reading().append(lines).restart();
    log.append(
        fill(
            JOURNAL
                + "'n2','_SYSTEMD_UNIT':'init.scope','UNIT':'a.service','SYSLOG_IDENTIFIER':'systemd','MESSAGE':'a.service: Watchdog timeout'}"));
    assertEquals(
        List.of("a.service@n1", "a.service@n2", "b.service@n2", "a.service@n2"),
        writers(log.end()));
    assertEquals("crashed", log.field("state").get(3));
  }

  @Test
  void theKernelKillsOnlyOnItsOwnNode() {
    Reading log =
        Reading.of(
            fill(
                "WHEN a llm[4]: LINE\nWHEN b llm[4]: LINE\nWHEN a kernel: Out of memory: Killed process 4 (llm)"));
    assertEquals(List.of("server@a", "server@b", "server@a", "server@a"), writers(log));
    assertEquals(
        List.of("oom_kill"), log.field("kind").stream().filter("oom_kill"::equals).toList());
  }

  @Test
  void splitLinesAreJoinedForEachServerAcrossRestarts() {
    String piece = "{'date':1773910800.5,'_p':'%s','log':'%s','container_name':'%s'}";
    String text =
        fill(piece.formatted("P", DECODE.substring(0, 50), "a"))
            + fill(piece.formatted("F", DECODE, "b"))
            + fill(piece.formatted("F", DECODE.substring(50), "a"));
    Reading log = restartedAtEveryByte(text);
    assertEquals(List.of("b@", "a@"), writers(log));
    assertEquals(List.of("12", "12"), log.field("queued_requests"));
  }

  @Test
  void filesOfOneNameInTwoFoldersAreTwoServers() {
    String record = "{'log':'LINE','path':'/srv/%s/out.log'}";
    String text =
        fill(record.formatted("a")) + fill(record.formatted("b")) + fill(record.formatted("a"));
    assertEquals(List.of("out@", "srv/b/out@", "out@"), writers(restartedAtEveryByte(text)));
  }

  @Test
  void theUsersNameAndNodeWin() {
    ParserSettings settings =
        new ParserSettings(
            "host",
            "mine",
            true,
            Map.of("node", "here"),
            null,
            ZoneOffset.UTC,
            1,
            0,
            SourceFormats.NONE);
    assertEquals(
        List.of("mine@here"),
        writers(new Reading(settings).append(fill("{'log':'LINE'," + POD + "}"))));
  }

  @Test
  void aRequestIsReadInsideAnEnvelopeOrMergedWithIt() {
    Reading log =
        Reading.of(
            fill(
                "{'log':'{\\'ttft\\':1,\\'prompt\\':\\'SECRET\\'}',"
                    + POD
                    + "}\n{'ttft':2,'prompt':'SECRET',"
                    + POD
                    + "}"));
    assertEquals(List.of("ns/p/c@n1", "ns/p/c@n1"), writers(log));
    assertFalse(log.json().toString().contains("SECRET"));
  }

  @Test
  void aRecordWithAKeyOfAShippersIsNoEnvelope() {
    Reading log =
        Reading.of(
            fill(
                "{'message':'done','tag':'run','host':'api','ttft':1}\n{'line':4,'timestamp':'WHEN','ttft':1}"));
    assertEquals(List.of("server@", "server@"), writers(log));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'log':'[2026-03-19 02:16:10] Decode batch. #running-req: 7'}",
        "{'log':'[2026-03-19 02:16:10] Decode batch. #running-req: 7\\n','stream':'stdout'}",
        "{'log':'hello','stream':'stdout','time':'WHEN'}",
        "{'__CURSOR':'c','MESSAGE':null}"
      })
  void validJsonIsNeverCutOff(String template) {
    assertFalse(Reading.of(fill(template)).skips.contains(Skip.CUT_OFF));
    assertFalse(Reading.of(fill(template).strip()).skips.contains(Skip.CUT_OFF));
  }

  @Test
  void aRecordsWriterIsKnownBeforeItsLineIsRead() {
    byte[] record = fill(otlp(2)).getBytes(UTF_8);
    List<Envelope> found =
        requireNonNull(
            Envelopes.open(record, 0, record.length, ZoneOffset.UTC, RecordReader.SCHEMA));
    assertEquals(new Sender("p", "n1", Instant.parse(TIME).toEpochMilli()), found.get(0).sender());
    assertNull(
        Envelopes.open(
            DECODE.getBytes(UTF_8), 0, DECODE.length(), ZoneOffset.UTC, RecordReader.SCHEMA));

    Reading log = new Reading();
    found.forEach(envelope -> log.parser.read(envelope, new Span(5, 0, 0), Reading.TIME));
    assertEquals(List.of("p@n1", "p@n1"), writers(log));
  }
}
