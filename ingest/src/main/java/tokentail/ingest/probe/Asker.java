package tokentail.ingest.probe;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** Makes calls on threads of its own, a bounded number at a time. */
final class Asker implements AutoCloseable {
  static final int MOST_CALLS = 64;

  private final Semaphore free = new Semaphore(MOST_CALLS);
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "ingest-probe");
            thread.setDaemon(true);
            return thread;
          });

  boolean hasRoom() {
    return free.availablePermits() > 0;
  }

  /** Returns at once. Call it only if there {@link #hasRoom is room}. */
  CompletableFuture<ProbeAnswer> ask(ProbeTarget target, Question question) {
    free.acquireUninterruptibly();
    return CompletableFuture.supplyAsync(
            new Call(target, question, question.patience())::make, threads)
        .exceptionally(error -> ProbeAnswer.of(ProbeAnswer.Kind.UNREACHABLE))
        .whenComplete((answer, error) -> free.release());
  }

  /** Calls that are under way end by their own deadlines. */
  @Override
  public void close() {
    threads.shutdown();
  }
}
