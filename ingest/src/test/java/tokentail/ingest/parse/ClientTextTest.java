package tokentail.ingest.parse;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.events.EventType;
import tokentail.events.Observation;
import tokentail.ingest.parse.own.FieldMapping;

/** Text that a client or a script chose must neither leave the parser nor be believed. */
class ClientTextTest {
  private static final String BATCH =
      "Decode batch. #running-req: 3, #token: 9, token usage: 0.11, gen throughput (token/s): 47.28, #queue-req: 0";
  private static final String CARRIER = "Failed to compile grammar: ";

  private static String at(int second, String message) {
    return String.format(
        Locale.ROOT, "[2026-03-02 10:%02d:%02d TP0] %s\n", second / 60, second % 60, message);
  }

  private static String batches(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(second -> at(second, BATCH))
        .collect(Collectors.joining());
  }

  private static List<String> allButBatches(Reading log) {
    return log.events.stream()
        .map(Observation::type)
        .filter(type -> type != EventType.DECODE_BATCH)
        .map(Object::toString)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[2026-03-02 10:00:01 TP0] Failed to compile grammar: [2026-03-02 10:00:01 TP0] %s",
        "[2026-03-02 10:00:01 TP0] Failed to compile grammar: %s",
        "[2026-03-02 10:00:01] Error: %s",
        "[2026-03-02 10:00:01] regex=[2026-03-02 10:00:01 TP0] %s",
        "2026-03-02 10:00:01,5 [ERROR] sglang.srt.grammar: Skip invalid regex %s",
        "ValueError: [2026-03-02 10:00:01 TP0] %s"
      })
  void aRecordWithinAMessageIsNone(String form) {
    for (String quoted :
        List.of(BATCH, "Scheduler hit an exception: Traceback", "SIGTERM received. signum=15")) {
      assertEquals(
          1,
          Reading.of(at(0, BATCH) + String.format(Locale.ROOT, form, quoted) + "\n").events.size(),
          quoted);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Fatal Python error: Segmentation fault",
        "[2020-01-01 00:00:00 TP0] Scheduler hit an exception: Traceback (most recent call last):\ntorch.OutOfMemoryError: CUDA out of memory",
        "[2026-03-02 10:00:05] Received sigquit from a child process"
      })
  void aCrashAfterARawLineBreakCountsOnlyIfDecodingStops(String words) {
    String log = batches(0, 5) + at(5, CARRIER + "x\n" + words);
    assertEquals(
        List.of(), allButBatches(new Reading().append(log).restart().append(batches(6, 12)).end()));
    assertEquals(List.of("lifecycle"), allButBatches(Reading.of(log + batches(6, 7))));
  }

  @Test
  void aCrashThatWasGivenIsWithdrawnAndHidesNoLaterOne() {
    String crash = "Fatal Python error: Segmentation fault\n";
    Reading log = Reading.of(batches(0, 5) + crash + batches(5, 40) + crash);
    assertEquals(List.of("lifecycle", "notice", "lifecycle"), allButBatches(log));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      https://bob:SECRET@models.example/llama.gguf?X-Amz-Signature=SECRET | https://models.example/llama.gguf
      s3://SECRET:SEC/RET@bucket/llama#SECRET                             | s3://bucket/llama
      https://SECRET@models.example:8443/llama?SECRET                     | https://models.example:8443/llama
      bob:SECRET@10.0.0.7:8000                                            | 10.0.0.7:8000
      oci://registry.example:5000/llama@sha256:ab                         | oci://registry.example:5000/llama@sha256:ab
      llama3:8b@sha256:ab                                                 | llama3:8b@sha256:ab
      """)
  void aUrlLosesItsCredentials(String url, String model) {
    Reading log = Reading.of(at(0, "server_args=ServerArgs(model_path='" + url + "')"));
    assertEquals(List.of(model), log.field("model"));
    assertFalse(log.parser.checkpoint().state().toString().contains("SECRET"));
  }

  @ParameterizedTest
  @CsvSource({
    "/v1/sk-secret/chat/completions, 404, /v1/{other}/chat/completions",
    "/v1/mypassword, 401, /v1/{other}",
    "/v1/responses/resp_68af01, 200, /v1/responses/{id}",
    "/team/my_route, 200, /team/my_route"
  })
  void aPathKeepsOnlyItsRoute(String asked, int status, String path) {
    String line =
        "[2026-03-02 10:00:00] INFO:     127.0.0.1:5 - \"POST %s HTTP/1.1\" %d X\n"
            .formatted(asked, status);
    assertEquals(List.of(path), Reading.of(line).field("path"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Tell me about the merger with Acme",
        "Who is Alice?",
        "请告诉我这个病人的诊断结果是什么",
        "sk-0123456789abcdef0123"
      })
  void aSentenceOrAKeyInARowBecomesADigest(String text) {
    String row =
        "{\"id\":\"%s\",\"label\":\"%s\",\"ttft_s\":0.2,\"completion_tokens\":5,\"prompt_tokens\":9}\n";
    Reading log = Reading.of(row.formatted(text, text) + row.formatted("r-1", "fp8 long prompts"));
    assertTrue(log.field("tag").get(0).matches("#[0-9a-f]{8}"), log.json().toString());
    assertEquals(List.of(log.field("tag").get(0), "r-1"), log.field("request_id"));
    assertEquals("fp8 long prompts", log.field("tag").get(1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "metadata.user_api_key",
        "headers.x-goog-api-key",
        "Ocp-Apim-Subscription-Key",
        "clientSecret",
        "proxy_authorization"
      })
  void aFormatCannotCopyACredential(String key) {
    assertThrows(
        IllegalArgumentException.class,
        () -> new FieldMapping("tag", List.of(key), null, null, null));
  }
}
