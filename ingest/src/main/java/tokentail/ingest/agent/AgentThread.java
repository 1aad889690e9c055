package tokentail.ingest.agent;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tokentail.events.Failure;

/**
 * A thread that does one job at a time for an owner. A request to stop ends the owner's waits, but
 * lets the job go on, so that a last commit can finish.
 */
final class AgentThread {
  @FunctionalInterface
  interface Job {
    void run() throws InterruptedException;
  }

  private final ExecutorService executor;
  private boolean busy;
  private boolean stopRequested;
  private @Nullable Throwable failure;

  AgentThread(String name) {
    executor =
        Executors.newSingleThreadExecutor(
            task -> {
              Thread thread = new Thread(task, name);
              thread.setDaemon(true);
              return thread;
            });
  }

  synchronized void start(Job job) {
    busy = true;
    executor.execute(
        () -> {
          try {
            job.run();
            finish(null);
          } catch (InterruptedException | RuntimeException | Error e) {
            finish(e);
          }
        });
  }

  private synchronized void finish(@Nullable Throwable error) {
    busy = false;
    failure = error;
    notifyAll();
  }

  synchronized void requestStop() {
    stopRequested = true;
    notifyAll();
  }

  synchronized boolean isStopRequested() {
    return stopRequested;
  }

  synchronized void sleep(long millis) throws InterruptedException {
    await(() -> stopRequested, millis);
  }

  /** Returns whether the last job is done, and throws if it failed. */
  synchronized boolean awaitIdle(long millis) throws InterruptedException {
    await(() -> !busy || stopRequested, millis);
    return isIdle();
  }

  synchronized boolean awaitIdleDespiteStop(long millis) throws InterruptedException {
    await(() -> !busy, millis);
    return isIdle();
  }

  private boolean isIdle() {
    if (failure != null) {
      throw failure instanceof Failure explained ? explained : new IllegalStateException(failure);
    }
    return !busy;
  }

  /** Uses the JVM's monotonic clock, since that is the one on which {@code wait} runs. */
  private void await(BooleanSupplier condition, long millis) throws InterruptedException {
    long start = System.nanoTime();
    for (long left = millis;
        left > 0 && !condition.getAsBoolean();
        left = millis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start)) {
      wait(left);
    }
  }

  /** Interrupts the job, and returns whether it ended. */
  boolean end() throws InterruptedException {
    executor.shutdownNow();
    return executor.awaitTermination(1, TimeUnit.SECONDS);
  }
}
