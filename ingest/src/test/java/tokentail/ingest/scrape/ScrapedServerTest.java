package tokentail.ingest.scrape;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tokentail.events.Body;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.events.Probe;
import tokentail.events.Scrape;
import tokentail.events.Source;
import tokentail.ingest.probe.Credentials;
import tokentail.ingest.probe.ProbeAnswer;
import tokentail.ingest.probe.ProbeTarget;

/** Pages that real engines served in the lab, changed as time would change them. */
class ScrapedServerTest {
  private static final ScrapeTarget TARGET =
      new ScrapeTarget(
          new Source("h", "s", "http://s", Map.of()),
          null,
          new ProbeTarget(false, "s", 1, "/metrics", Credentials.NONE),
          null,
          null);

  private final List<Observation> events = new ArrayList<>();
  private ScrapedServer server = new ScrapedServer(TARGET, null, events::add, 0);
  private long now = 1_000_000;

  private static String recorded(String engine) throws IOException {
    Path plain = Path.of("../lab/recordings/scenarios", engine + ".metrics");
    try (InputStream bytes =
        Files.exists(plain)
            ? Files.newInputStream(plain)
            : new GZIPInputStream(Files.newInputStream(Path.of(plain + ".gz")))) {
      return new String(bytes.readAllBytes(), UTF_8);
    }
  }

  /** Adds to every series whose line begins so. */
  private static String plus(String page, String start, double more) {
    return Pattern.compile("(?m)^(" + start + ".*) (\\S+)$")
        .matcher(page)
        .replaceAll(
            line ->
                Matcher.quoteReplacement(line.group(1))
                    + " "
                    + (Double.parseDouble(line.group(2)) + more));
  }

  private Scrape read(String text) {
    MetricsPage.Lines lines = new MetricsPage.Lines();
    text.lines().forEach(lines::add);
    server.take(new PageReply(ProbeAnswer.Kind.HTTP, 200, lines.page(), false), now += 5000);
    return events.isEmpty()
        ? null
        : events.get(events.size() - 1).body() instanceof Scrape scrape ? scrape : null;
  }

  private List<Body> fail(ProbeAnswer.Kind kind, int times) {
    events.clear();
    for (int i = 0; i < times; i++) {
      server.take(PageReply.failed(kind), now += 5000);
    }
    return events.stream().map(Observation::body).toList();
  }

  @Test
  void vllmsCountsAndLatenciesAreWhatWasAddedSinceTheLastPage() throws IOException {
    String page = recorded("vllm");
    assertEquals(0, read(page).completionTokens());
    page =
        plus(
            plus(page, "vllm:generation_tokens_total", 500),
            "vllm:time_to_first_token_seconds_bucket.*le=\"(?:[248]0.0|160.0|640.0|2560.0|.Inf)",
            3);
    Scrape next = read(page);
    assertEquals(
        List.of(500L, 4L, 100.0),
        List.of(
            next.completionTokens(), next.load().runningRequests(), next.load().generationTps()));
    assertEquals(List.of(new Scrape.Bucket(10, 20, 3)), next.bucketsOf(Scrape.Latency.TTFT));
    assertEquals(
        List.of("vllm", "tiny", "engine0"),
        List.of(events.get(1).engine(), events.get(1).model(), events.get(1).worker()));
    assertFalse(read(page).moved());
  }

  @ParameterizedTest
  @CsvSource({
    "sglang, sglang:realtime_tokens_total.*decode, 200",
    "llama.cpp, llamacpp:n_decode_total, 50"
  })
  void aLongAnswerHasItsSpeedBeforeItsTokensAreCounted(String engine, String series, double more)
      throws IOException {
    read(recorded(engine));
    Scrape next = read(plus(recorded(engine), series, more));
    assertEquals(
        List.of(0L, 40.0, true),
        List.of(next.completionTokens(), next.load().generationTps(), next.reportsProgress()));
  }

  @Test
  void countsGoOnThroughARestartOfEitherSide() throws IOException {
    String page = recorded("vllm");
    read(page);
    server = new ScrapedServer(TARGET, server.takePosition(), events::add, now += 600_000);
    page = plus(page, "vllm:generation_tokens_total", 43);
    assertEquals(43, read(page).completionTokens());
    assertEquals(22_500, read(plus(page, "process_start_time_seconds", 900)).completionTokens());
  }

  @Test
  void aRefusalIsADeathASilenceAHangAndNoRouteNeither() throws IOException {
    read(recorded("vllm"));
    assertEquals(
        List.of(new Notice(Notice.Kind.UNREACHABLE)), fail(ProbeAnswer.Kind.UNREACHABLE, 3));
    read(recorded("vllm"));
    assertEquals(List.of(), fail(ProbeAnswer.Kind.TIMED_OUT, 5));
    assertEquals(List.of(new Probe(Probe.Outcome.SILENT)), fail(ProbeAnswer.Kind.TIMED_OUT, 2));
    assertEquals(List.of(), fail(ProbeAnswer.Kind.REFUSED, 1));
    assertEquals(List.of(new Probe(Probe.Outcome.REFUSED)), fail(ProbeAnswer.Kind.REFUSED, 3));
  }

  @Test
  void theRanksOfOneWorkerAreCountedOnce() {
    String page =
        IntStream.range(0, 4)
            .mapToObj(
                rank ->
                    "sglang:num_running_reqs{dp_rank=\"%d\",tp_rank=\"%d\"} 7\nsglang:realtime_tokens_total{dp_rank=\"%1$d\",mode=\"decode\",tp_rank=\"%2$d\"} 0\n"
                        .formatted(rank / 2, rank))
            .collect(Collectors.joining());
    read(page);
    assertEquals(10, read(plus(page, "sglang:realtime", 50)).load().generationTps());
    assertEquals(
        List.of("dp0", "dp1", "dp0", "dp1"), events.stream().map(Observation::worker).toList());
  }

  @Test
  void anotherProgramsPageIsNamedAsSuch() {
    read("node_load1 0.5\n<html>{");
    assertEquals(PathStatus.Problem.NOT_AN_ENGINE, server.problem());
    assertEquals(List.of(), events);
  }

  @Test
  void aPageInChunksIsWholeAndOneThatIsCutOrEndlessIsNone() throws IOException {
    String head = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
    List<String> lines = new ArrayList<>();
    assertTrue(
        new HttpLines(
                new ByteArrayInputStream(
                    (head + "3\r\na 1\r\n5\r\n2\nb 3\r\n0\r\n\r\n").getBytes(UTF_8)))
            .readBody(lines::add));
    assertEquals(List.of("a 12", "b 3"), lines);
    assertThrows(
        IOException.class,
        () ->
            new HttpLines(new ByteArrayInputStream((head + "3\r\na 1\r\n").getBytes(UTF_8)))
                .readBody(lines::add));
    assertFalse(
        new HttpLines(
                new SequenceInputStream(
                    new ByteArrayInputStream("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8)),
                    new ByteArrayInputStream(new byte[17 << 20])))
            .readBody(lines::add));
  }

  @Test
  void aServerThatHasNeverAnsweredIsNotSaidToHaveBeenKilled() throws IOException {
    assertEquals(
        Lifecycle.Detail.NOT_LISTENING,
        ((Lifecycle) fail(ProbeAnswer.Kind.REFUSED, 3).get(0)).detail());
    assertEquals(22_457, read(recorded("vllm")).completionTokens());
    assertTrue(
        events.stream()
            .anyMatch(event -> event.body().equals(new Lifecycle(Lifecycle.State.READY, null))));
  }
}
