package tokentail.exporter.detect;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import tokentail.events.Lifecycle;

/**
 * Works out what it means when a server that is at work starts again with no stop before it. Either
 * it was killed, or a second process is writing to its log, and will probably fail on the port. The
 * lines that follow tell: if the first goes on with its requests, it lives.
 */
final class Takeover {
  /** The time of the line in hand, and where the conclusions from it go. */
  interface Step {
    Moment moment();

    long idleAfterMillis();

    /** The server's state changes, as a line says. */
    void change(Lifecycle change, Place place);

    /** The server died without a word, after its last progress and before another line. */
    void killed(Place lastProgress, Place before);
  }

  /** A start, or a failed start, of which it is not yet known whose it was. */
  private static final class Doubt {
    private @Nullable Place line;
    private long readAtMillis;

    /** Whether the server had just made progress, so that silence from now on means its death. */
    private boolean wasBusy;

    private boolean hadWorkLeft;
    private @Nullable Lifecycle failure;
    private @Nullable Place failedAt;
  }

  /** Null if there has been none since the last start. */
  private @Nullable Place lastProgress;

  /**
   * True from a start until the server listens. A batch job never does, and ends without a word.
   */
  private boolean notListening;

  /** Whether the server has said that it is ready, since its last start. */
  private boolean wasReady;

  private @Nullable Doubt doubt;

  /** Whether another process has started beside the server, and has yet to fail or be ready. */
  private boolean secondProcess;

  void sawHttp() {
    notListening = false;
  }

  /**
   * A new SGLang process runs a prefill to warm up. So after a doubtful start, a prefill line does
   * not prove that the first process lives.
   */
  void progress(Place place, boolean onlyPrefill) {
    if (doubt != null && onlyPrefill) {
      return;
    }
    if (doubt != null) {
      secondProcess = doubt.failure == null;
      notListening = false;
      doubt = null;
    }
    lastProgress = place;
  }

  /**
   * Ends a doubt if the server has been silent for too long, by the agent's clock or by a line's
   * stamp.
   */
  void elapse(long stampMillis, Step step) {
    if (doubt != null
        && doubt.wasBusy
        && Math.max(
                step.moment().hostMillis() - doubt.readAtMillis,
                stampMillis - requireNonNull(doubt.line).timeMillis())
            > step.idleAfterMillis()) {
      confirm(step);
    }
  }

  /**
   * Takes a lifecycle line.
   *
   * @param up whether the server was running before it
   * @param workLeft whether its last lines show requests that it had yet to finish
   */
  void line(Lifecycle change, Place place, boolean up, boolean workLeft, Step step) {
    boolean holdsPort = up && !notListening && (wasReady || lastProgress != null);
    switch (change.state()) {
      case STARTING -> {
        if (doubt != null && doubt.failure != null) {
          confirm(step);
        } else if (doubt == null && holdsPort) {
          begin(place, workLeft, step);
        }
        lastProgress = doubt == null ? null : lastProgress;
        wasReady = false;
        notListening = true;
      }
      case READY -> {
        confirm(step);
        secondProcess = false;
        wasReady = true;
        notListening = false;
      }
      case STOPPED -> {
        if (doubt != null && doubt.wasBusy) {
          confirm(step);
        }
        doubt = null;
      }
      case CRASHED -> {
        if (isSecondsFailure(change, place, holdsPort, workLeft, step)) {
          return;
        }
      }
      case UNHEALTHY -> {}
    }
    step.change(change, place);
  }

  /** The last line that showed tokens, if there has been one since the last start. */
  @Nullable Place lastProgress() {
    return lastProgress;
  }

  /**
   * Says that a hung server starts again. Returns whether it was killed, which a batch job is not
   * taken to be.
   */
  boolean endsAHang() {
    boolean killed = doubt == null && !notListening && (wasReady || lastProgress != null);
    if (killed) {
      lastProgress = null;
      notListening = true;
    }
    return killed;
  }

  /** Whether a crash is, or may yet prove to be, that of a second process. */
  private boolean isSecondsFailure(
      Lifecycle crash, Place place, boolean holdsPort, boolean workLeft, Step step) {
    boolean portInUse = crash.detail() == Lifecycle.Detail.PORT_IN_USE;
    boolean ofAStart = secondProcess || endsAStart(crash);
    secondProcess = false;
    if (doubt == null && holdsPort && portInUse) {
      return true;
    }
    if (doubt == null && holdsPort && ofAStart) {
      begin(place, workLeft, step);
    }
    if (doubt == null) {
      return false;
    }
    if (portInUse && !doubt.hadWorkLeft) {
      // The first still holds the port. It may simply have no requests.
      doubt = null;
      wasReady = true;
      notListening = false;
      step.change(new Lifecycle(Lifecycle.State.READY, null), place);
      return true;
    }
    if (!doubt.wasBusy) {
      doubt = null;
      return false;
    }
    doubt.failure = crash;
    doubt.failedAt = place;
    return true;
  }

  private static boolean endsAStart(Lifecycle crash) {
    return crash.detail() != null && crash.detail().endsAStart();
  }

  private void begin(Place place, boolean workLeft, Step step) {
    Doubt fresh = new Doubt();
    fresh.line = place;
    fresh.readAtMillis = step.moment().readAtMillis();
    fresh.hadWorkLeft = workLeft;
    fresh.wasBusy =
        lastProgress != null
            && place.timeMillis() - lastProgress.timeMillis() <= step.idleAfterMillis();
    doubt = fresh;
    if (workLeft && !fresh.wasBusy) {
      confirm(step);
    }
  }

  private void confirm(Step step) {
    Doubt settled = doubt;
    doubt = null;
    if (settled == null) {
      return;
    }
    // If the crash is not a failed start, and no start was logged before it, it was the first
    // process that crashed. That process was then not killed.
    Lifecycle failure = settled.failure;
    if (lastProgress != null && (failure == null || notListening || endsAStart(failure))) {
      step.killed(lastProgress, requireNonNull(settled.line));
    }
    lastProgress = null;
    if (failure != null) {
      step.change(failure, requireNonNull(settled.failedAt));
    }
  }
}
