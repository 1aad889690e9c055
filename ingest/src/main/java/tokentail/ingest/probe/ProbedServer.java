package tokentail.ingest.probe;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.HttpRequest;
import tokentail.events.Lifecycle;
import tokentail.events.Observation;
import tokentail.events.Pause;
import tokentail.events.Probe.Outcome;

/** Decides when one server is asked, and which outcomes are findings. */
final class ProbedServer {
  /** Longer than vLLM's timer, and short enough to find a death before the server reads as idle. */
  private static final long QUIET_MILLIS = 15_000;

  private static final long REPEAT_MILLIS = 20_000;
  private static final long CONFIRM_MILLIS = 2_000;

  /** A log whose read-through time is older than this is behind. */
  private static final long BEHIND_MILLIS = 2_000;

  /** A question under way. */
  private record Pending(
      Question question, boolean isLast, CompletableFuture<ProbeAnswer> answer) {}

  final Course course = new Course();
  private final Echoes echoes = new Echoes();
  private final Consumer<Observation> sink;
  private final Consumer<String> warnings;
  private final Set<String> warned = new HashSet<>(0);
  private Inquiry inquiry = new Inquiry(this::warn);
  private @Nullable ProbeTarget target;
  private long dueMillis;
  private @Nullable Pending pending;

  /**
   * Whether the log has shown progress, a start, a pause or an end since the last question was put.
   */
  private boolean moot;

  /** The bad outcome of the last try. */
  private @Nullable Outcome suspected;

  /** An outcome that waits until the log has been read up to {@link #concludedAtMillis}. */
  private @Nullable Outcome concluded;

  private long concludedAtMillis;
  private @Nullable Outcome reported;

  /**
   * Whether we know that it is up only from old lines. If so, it must answer one probe before a
   * failed probe counts as its death.
   */
  private boolean historic;

  /** Whether it went on working while its address refused us. */
  private boolean misaddressed;

  ProbedServer(Consumer<Observation> sink, Consumer<String> warnings, long now) {
    this.sink = sink;
    this.warnings = warnings;
    dueMillis = now + QUIET_MILLIS;
  }

  void setHistoric(boolean historic) {
    this.historic = historic;
  }

  /** Passes on one of the server's events, unless it is an echo. */
  void hear(Observation event) {
    if (event.body() instanceof HttpRequest) {
      course.sawRequest();
    }
    if (echoes.claims(event)) {
      return;
    }
    sink.accept(event);
    historic = event.stale() || event.backfill();
    boolean changed =
        event.body() instanceof Pause
            || (event.body() instanceof Lifecycle change
                && change.state() != Lifecycle.State.UNHEALTHY);
    if (!course.note(event) && !changed) {
      return;
    }
    if (changed) {
      inquiry = new Inquiry(this::warn);
    } else if (reported == Outcome.REFUSED) {
      misaddressed = true;
      warn("is refused although the server works: check the address");
    }
    inquiry.startOver();
    echoes.awake(event.observedAtMillis());
    dueMillis = event.observedAtMillis() + QUIET_MILLIS;
    moot = true;
    suspected = null;
    concluded = null;
    reported = reported == Outcome.ALIVE ? reported : null;
  }

  long dueMillis() {
    return dueMillis;
  }

  boolean isDue(long now, long readThroughMillis) {
    // The second case is a clock that was set back.
    return (now >= dueMillis || dueMillis - now > 2 * REPEAT_MILLIS)
        && course.isUp()
        && !course.isPaused()
        && pending == null
        && concluded == null
        && now - readThroughMillis <= BEHIND_MILLIS;
  }

  void ask(Asker asker, ProbeTarget where, long now) {
    List<Question> questions = Question.of(course.kind(), course.model(), course.mayGenerate());
    Question question = inquiry.next(questions, now);
    target = where;
    moot = false;
    echoes.asked(where, question);
    pending =
        new Pending(
            question,
            question.equals(questions.get(questions.size() - 1)),
            asker.ask(where, question));
  }

  /** Takes in an answer if one has come, and returns a finding if there is one to send. */
  @Nullable Outcome poll(long now, long readThroughMillis) {
    Pending asked = pending;
    if (asked != null && asked.answer().isDone()) {
      pending = null;
      ProbeAnswer answer = asked.answer().join();
      Observation clients = echoes.answered(answer, course.kind(), now);
      if (clients != null) {
        sink.accept(clients);
      }
      if (!moot) {
        take(inquiry.judge(asked.question(), asked.isLast(), answer, course.kind(), now), now);
      }
    }
    echoes.expire(readThroughMillis);
    // A server that is stopped closes its port, and the line that says so may still be unread.
    Outcome finding = concluded;
    if (finding == null || readThroughMillis <= concludedAtMillis) {
      return null;
    }
    concluded = null;
    reported = finding;
    return finding;
  }

  private void take(Inquiry.Step step, long now) {
    if (step.goesOn()) {
      dueMillis = now;
      return;
    }
    Outcome outcome = step.outcome();
    boolean bad = outcome != null && outcome != Outcome.ALIVE;
    boolean unconfirmed = bad && outcome != suspected;
    suspected = bad ? outcome : null;
    dueMillis = now + (unconfirmed ? CONFIRM_MILLIS : REPEAT_MILLIS);
    if (outcome == Outcome.ALIVE) {
      historic = false;
      misaddressed = false;
    }
    if (!unconfirmed && !historic && !misaddressed && outcome != reported) {
      concluded = outcome;
      concludedAtMillis = now;
    }
  }

  private void warn(String what) {
    if (warned.add(what)) {
      warnings.accept("the probe of " + target + " " + what);
    }
  }
}
