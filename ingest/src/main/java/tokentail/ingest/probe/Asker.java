package tokentail.ingest.probe;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Makes calls on threads of its own, a bounded number at a time. */
public final class Asker implements AutoCloseable {
  static final int MOST_CALLS = 64;

  private final Semaphore free;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "ingest-probe");
            thread.setDaemon(true);
            return thread;
          });

  public Asker(int mostCalls) {
    free = new Semaphore(mostCalls);
  }

  public int room() {
    return free.availablePermits();
  }

  /** Returns at once. Call it only if there is {@link #room}. */
  CompletableFuture<ProbeAnswer> ask(ProbeTarget target, Question question) {
    return ask(
        new Call(target, question, question.patience())::make,
        ProbeAnswer.of(ProbeAnswer.Kind.UNREACHABLE));
  }

  public <T> CompletableFuture<T> ask(Supplier<T> call, T ifItThrows) {
    free.acquireUninterruptibly();
    return CompletableFuture.supplyAsync(call, threads)
        .exceptionally(error -> ifItThrows)
        .whenComplete((answer, error) -> free.release());
  }

  /** Calls that are under way end by their own deadlines. */
  @Override
  public void close() {
    threads.shutdown();
  }
}
