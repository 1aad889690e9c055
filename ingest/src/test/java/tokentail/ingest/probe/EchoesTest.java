package tokentail.ingest.probe;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import org.junit.jupiter.api.Test;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.HttpRequest;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.PrefillBatch;
import tokentail.events.Source;

class EchoesTest {
  private static final ProbeAnswer OK = new ProbeAnswer(ProbeAnswer.Kind.HTTP, 200, false);
  private static final HttpRequest COMPLETION =
      new HttpRequest("POST", "/v1/completions", 200, null);

  private final Echoes echoes = new Echoes();
  private EngineKind engine;

  private void ask(EngineKind kind) {
    engine = kind;
    echoes.asked(
        new ProbeTarget(false, "a.test", 1, "", Credentials.NONE),
        Question.of(kind, null, true).stream()
            .filter(question -> question.kind() == Question.Kind.GENERATES)
            .findFirst()
            .orElseThrow());
  }

  private boolean claims(Body body) {
    Source source = new Source("host", "a", "a.log", Map.of());
    return echoes.claims(
        new Observation(
            source, 0, Origin.LOG, false, 0, 0, false, engine.toString(), null, null, body, false));
  }

  private static DecodeBatch decode(long running, Double generated, Double prompt) {
    return new DecodeBatch(
        running, 0L, null, null, generated, prompt, null, null, null, null, Map.of());
  }

  private static PrefillBatch prefill(long tokens) {
    return new PrefillBatch(1L, tokens, 0L, null, 0L, 0L, null, Map.of());
  }

  @Test
  void aClientsLineIsGivenBackIfOurQuestionIsNeverAnswered() {
    ask(EngineKind.VLLM);
    assertTrue(claims(COMPLETION));
    assertEquals(
        COMPLETION, echoes.answered(ProbeAnswer.of(ProbeAnswer.Kind.TIMED_OUT), engine, 0).body());
    assertFalse(claims(COMPLETION));
  }

  @Test
  void statisticsThatCoverAClientPass() {
    ask(EngineKind.VLLM);
    echoes.answered(OK, engine, 0);
    assertTrue(claims(COMPLETION));
    assertFalse(claims(COMPLETION));
    assertFalse(claims(decode(0, 0.2, 0.2)));
    assertFalse(claims(decode(0, 0.0, 0.0)));
  }

  @Test
  void theLineThatEndsAClientsWorkPasses() {
    ask(EngineKind.VLLM);
    assertFalse(claims(decode(3, 0.0, 0.0)));
    echoes.answered(OK, engine, 0);
    assertFalse(claims(decode(0, 0.1, 0.1)));
  }

  @Test
  void aQuestionAccountsForOnePromptOfOnePage() {
    ask(EngineKind.SGLANG);
    assertFalse(claims(prefill(37)));
    assertTrue(claims(prefill(64)));
    assertFalse(claims(prefill(64)));
    assertFalse(claims(decode(1, 30.0, null)));
  }

  @Test
  void theStepsOfOneTokenAreOursAndNoMore() {
    ask(EngineKind.SGLANG);
    assertTrue(claims(prefill(1)));
    assertTrue(claims(decode(1, 0.0, null)));
    assertTrue(claims(decode(1, 50.0, null)));
    assertTrue(claims(decode(0, 0.0, null)));
    assertFalse(claims(decode(1, 50.0, null)));
  }

  @Test
  void aThawedServersLinesAreOursOnlyForAWhile() {
    for (int i = 0; i < 2; i++) {
      ask(EngineKind.SGLANG);
      echoes.answered(ProbeAnswer.of(ProbeAnswer.Kind.TIMED_OUT), engine, 0);
    }
    echoes.expire(600_000);
    assertTrue(claims(prefill(1)));
    echoes.awake(600_000);
    echoes.expire(620_000);
    assertFalse(claims(prefill(1)));
  }

  @Test
  void linesThatNeverCameAreNotWaitedFor() {
    ask(EngineKind.SGLANG);
    echoes.answered(OK, engine, 0);
    echoes.expire(6_000);
    assertFalse(claims(prefill(1)));
  }
}
