package tokentail.ingest.probe;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.HttpRequest;
import tokentail.events.Lifecycle;
import tokentail.events.Observation;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;
import tokentail.ingest.parse.engine.Routes;

/**
 * Picks out the lines that our own questions made one server write. Few of them say who asked, so
 * they are known by shape and by count: each question accounts for one access line, and for the
 * batch lines of one token. If a client's like line is taken for ours, ours passes in its place.
 */
final class Echoes {
  /** How long after an answer its lines may be written. */
  private static final long LINE_MILLIS = 5_000;

  /** vLLM's statistics come on a timer, every 10 s by default. */
  private static final long TIMER_MILLIS = 15_000;

  /** A frozen server that thaws logs the questions that we gave up on. */
  private static final int MOST_OWED = 64;

  private static final int MOST_WORKERS = 1024;

  /** SGLang rounds a prompt up to a page. */
  private static final long LONGEST_PROMPT = 256;

  /** The lines that one question has yet to cause. */
  private static final class Owed {
    final Question question;
    final String path;
    long untilMillis = Long.MAX_VALUE;
    boolean open = true;
    int status;
    @Nullable Observation accessLine;
    boolean token;

    /** By worker, how many decode lines may still follow the prefill line. */
    final Map<String, Integer> steps = new HashMap<>(0);

    long promptTokens;

    Owed(Question question, String path) {
      this.question = question;
      this.path = path;
      token = question.kind() == Question.Kind.GENERATES;
    }
  }

  private final List<Owed> owed = new ArrayList<>(0);

  /** Whether the last batch line was ours. A line of zeros that follows it is ours too. */
  private boolean trailing;

  /** The workers whose last line showed requests. The line that ends those must pass. */
  private final Set<String> loaded = new HashSet<>(0);

  void asked(ProbeTarget target, Question question) {
    if (owed.size() == MOST_OWED) {
      owed.remove(0);
    }
    owed.add(new Owed(question, target.prefix() + question.path()));
  }

  /** Returns an access line that was taken for the last question's, and turns out a client's. */
  @Nullable Observation answered(ProbeAnswer answer, EngineKind engine, long now) {
    Owed last = owed.get(owed.size() - 1);
    last.open = false;
    last.status = answer.status();
    last.token &= answer.status() == 200;
    boolean onTimer = last.token && engine.batchLines() == EngineKind.BatchLines.ON_A_TIMER;
    last.untilMillis = now + (onTimer ? TIMER_MILLIS : LINE_MILLIS);
    if (answer.kind() == ProbeAnswer.Kind.TIMED_OUT && last.question.json() == null) {
      last.untilMillis = Long.MAX_VALUE;
      last.token = last.question.kind() == Question.Kind.GENERATES;
      return null;
    }
    if (answer.kind() == ProbeAnswer.Kind.HTTP) {
      awake(now);
    } else {
      owed.remove(last);
    }
    Observation line = last.accessLine;
    if (line != null && line.body() instanceof HttpRequest http && http.status() != last.status) {
      last.accessLine = null;
      return line;
    }
    return null;
  }

  /** Says that the server works, so the lines of questions that we gave up on come now or never. */
  void awake(long now) {
    for (Owed each : owed) {
      if (!each.open) {
        each.untilMillis = Math.min(each.untilMillis, now + TIMER_MILLIS);
      }
    }
  }

  /** Stops waiting for lines that would have been read by now. */
  void expire(long readThroughMillis) {
    owed.removeIf(each -> each.untilMillis < readThroughMillis);
  }

  /** Whether the event is an echo. Call it once for each of the server's events, in order. */
  boolean claims(Observation event) {
    Body body = event.body();
    if (body instanceof HttpRequest http) {
      return accessLine(event, http);
    }
    if (body instanceof Request) {
      return owed.stream().anyMatch(each -> isSameLine(each.accessLine, event));
    }
    if (body instanceof Lifecycle change) {
      // SGLang logs a failure of our own health check. That line is left out: only a later token
      // ends the state "unhealthy", and the tokens of our questions are left out too.
      return change.state() == Lifecycle.State.UNHEALTHY
          && owed.stream()
              .anyMatch(
                  each ->
                      each.question.kind() == Question.Kind.GENERATES
                          && (each.open || each.status == 503));
    }
    EngineKind engine = EngineKind.of(event.engine());
    String worker = requireNonNullElse(event.worker(), "");
    if (body instanceof PrefillBatch line) {
      trailing = prefill(line, worker);
    } else if (body instanceof DecodeBatch line) {
      trailing = decode(line, worker, engine);
    } else {
      return false;
    }
    if (!trailing) {
      owed.forEach(each -> each.steps.replaceAll((name, left) -> 0));
    }
    return trailing;
  }

  private static boolean isSameLine(@Nullable Observation one, Observation other) {
    return one != null && one.offset() == other.offset() && one.source().equals(other.source());
  }

  private boolean accessLine(Observation event, HttpRequest http) {
    for (Owed each : owed) {
      if (each.accessLine == null
          && each.question.method().equals(http.method())
          && Stream.of(each.path, each.question.path())
              .anyMatch(asked -> Routes.of(http.method(), asked, http.status()).equals(http.path()))
          && (each.status == 0 || each.status == http.status())) {
        each.accessLine = event;
        return true;
      }
    }
    if (http.method().equals("POST")) {
      // A client's tokens are in the next statistics, however few they are.
      owed.stream()
          .filter(each -> each.question.json() != null)
          .forEach(each -> each.token = false);
    }
    return false;
  }

  private boolean prefill(PrefillBatch line, String worker) {
    long tokens = count(line.newTokens());
    long prompt = tokens + count(line.cachedTokens());
    boolean alone =
        count(line.newRequests()) == 1
            && count(line.runningRequests()) + count(line.queuedRequests()) == 0;
    boolean onePage = Long.bitCount(tokens) == 1 && prompt == tokens;
    if (!alone || prompt > LONGEST_PROMPT || !onePage) {
      return false;
    }
    for (Owed each : owed) {
      // The step that takes the prompt can print a decode line, and so can one step after it.
      if (each.token && each.steps.putIfAbsent(worker, 2) == null) {
        each.promptTokens = prompt;
        return true;
      }
    }
    return false;
  }

  private boolean decode(DecodeBatch line, String worker, EngineKind engine) {
    long requests = count(line.runningRequests()) + count(line.queuedRequests());
    double generated = requireNonNullElse(line.generationTps(), 0.0);
    double prompt = requireNonNullElse(line.promptTps(), 0.0);
    boolean ours;
    if (requests == 0 && generated == 0 && prompt == 0) {
      ours = trailing && !loaded.contains(worker);
    } else if (engine.batchLines() == EngineKind.BatchLines.ON_A_TIMER) {
      ours = !loaded.contains(worker) && statistics(requests, generated, prompt);
    } else {
      ours = requests <= 1 && step(worker, count(line.usedTokens()));
    }
    if (!ours && requests > 0 && loaded.size() < MOST_WORKERS) {
      loaded.add(worker);
    } else if (!ours && requests == 0 && line.runningRequests() != null) {
      loaded.remove(worker);
    }
    return ours;
  }

  /** One token in and one out: 0.1 tokens/s each over 10 s, and 1.0 over the shortest timer. */
  private boolean statistics(long requests, double generated, double prompt) {
    boolean oneToken = Math.max(generated, prompt) <= (generated == prompt ? 1.0 : 0.2);
    for (Owed each : owed) {
      if (each.token && oneToken && requests <= (each.open ? 1 : 0)) {
        each.token = generated == 0;
        return true;
      }
    }
    return false;
  }

  private boolean step(String worker, long usedTokens) {
    for (Owed each : owed) {
      int left = each.steps.getOrDefault(worker, 0);
      if (left > 0 && usedTokens <= 2 * each.promptTokens + 2) {
        each.steps.put(worker, left - 1);
        return true;
      }
    }
    return false;
  }

  private static long count(@Nullable Long number) {
    return number == null ? 0 : number;
  }
}
