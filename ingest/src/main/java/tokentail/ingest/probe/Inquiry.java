package tokentail.ingest.probe;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;
import tokentail.events.Probe.Outcome;

/** Chooses the questions for one server's process, and says what their answers mean. */
final class Inquiry {
  /** How long a question that the server turned down is left out. */
  private static final long LEFT_OUT_MILLIS = 3_600_000;

  /**
   * What an answer means.
   *
   * @param goesOn whether the try needs another question
   * @param outcome null if the answer says nothing of the server
   */
  record Step(boolean goesOn, @Nullable Outcome outcome) {}

  private static final Step GO_ON = new Step(true, null);

  private final Consumer<String> warn;
  private final Map<Question, Long> turnedDownAtMillis = new HashMap<>(0);
  private final Set<Question> worked = new HashSet<>(0);
  private final Set<Question> passed = new HashSet<>(0);
  private boolean spokeHttp;
  private @Nullable String weakness;

  Inquiry(Consumer<String> warn) {
    this.warn = warn;
  }

  /** The first question that this try has yet to ask. The last of the list is never left out. */
  Question next(List<Question> questions, long now) {
    turnedDownAtMillis.values().removeIf(at -> now - at > LEFT_OUT_MILLIS);
    return questions.stream()
        .filter(each -> !passed.contains(each) && !turnedDownAtMillis.containsKey(each))
        .findFirst()
        .orElse(questions.get(questions.size() - 1));
  }

  /** Abandons the try that is under way. */
  void startOver() {
    passed.clear();
    weakness = null;
  }

  Step judge(Question question, boolean isLast, ProbeAnswer answer, EngineKind engine, long now) {
    Step step =
        switch (answer.kind()) {
          case HTTP -> status(question, isLast, answer, engine, now);
          case REFUSED -> new Step(false, Outcome.REFUSED);
          case TIMED_OUT -> new Step(false, Outcome.SILENT);
          // A port forwarder accepts a connection and drops it when its server is gone.
          case BROKEN -> spokeHttp ? new Step(false, Outcome.SILENT) : cannotTell(answer);
          case UNKNOWN_HOST, UNREACHABLE, TLS_FAILED -> cannotTell(answer);
        };
    if (!step.goesOn()) {
      startOver();
    }
    return step;
  }

  private Step cannotTell(ProbeAnswer answer) {
    warn.accept("cannot tell whether it lives, since " + answer.kind().explanation);
    return new Step(false, null);
  }

  private Step status(
      Question question, boolean isLast, ProbeAnswer answer, EngineKind engine, long now) {
    spokeHttp = true;
    int status = answer.status();
    if (status / 100 == 2) {
      worked.add(question);
      if (question.kind() == Question.Kind.RESTS && !answer.rests()) {
        passed.add(question);
        return GO_ON;
      }
      return alive(question);
    }
    boolean busyOrLoading = status == 429 || (status == 503 && engine == EngineKind.LLAMACPP);
    if (busyOrLoading) {
      return alive(question);
    }
    // A 500 from a question that has never worked may be about the question, not the engine.
    if ((status >= 502 && status <= 504)
        || (status == 500 && (isLast || worked.contains(question)))) {
      return new Step(false, Outcome.SILENT);
    }
    if (weakness == null && question.kind() != Question.Kind.RESTS) {
      weakness = question.path() + " answers " + status;
    }
    if (isLast) {
      return alive(question);
    }
    turnedDownAtMillis.put(question, now);
    return GO_ON;
  }

  private Step alive(Question question) {
    if (weakness != null && question.kind() != Question.Kind.GENERATES) {
      warn.accept("can tell that it listens but not that its engine works, since " + weakness);
    }
    return new Step(false, Outcome.ALIVE);
  }
}
