package tokentail.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import tokentail.events.Failure;
import tokentail.exporter.replay.Progress;

/** A job's progress, on one line of a terminal. It is also where the job can be cancelled. */
final class ProgressLine implements Progress, AutoCloseable {
  private static final String ERASE = "\033[K";
  private static final long EVERY_NANOS = 200_000_000;

  private final boolean visible;
  private long shownAtNanos = System.nanoTime() - EVERY_NANOS;
  private volatile boolean cancelled;

  /** It shows only if standard error is a terminal, and the data does not go there too. */
  ProgressLine(boolean dataOnStdout) {
    visible = isTerminal(2) && !(dataOnStdout && isTerminal(1));
  }

  /** {@code System.console()} cannot tell, since it is null whenever stdout is redirected. */
  private static boolean isTerminal(int descriptor) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
          .toString()
          .matches("/dev/(pts/|tty).*");
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public void report(String stage, double share) {
    if (cancelled) {
      throw new Failure("stopped while " + stage + ", before the output was complete");
    }
    if (share >= 1) {
      close();
    } else if (visible && System.nanoTime() - shownAtNanos >= EVERY_NANOS) {
      shownAtNanos = System.nanoTime();
      System.err.print(ERASE + stage + ": " + (int) (100 * share) + "%\r");
    }
  }

  /** Makes the next report throw. Any thread may call it. */
  void cancel() {
    cancelled = true;
  }

  @Override
  public void close() {
    if (visible) {
      System.err.print(ERASE);
    }
  }
}
