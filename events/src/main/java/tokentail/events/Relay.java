package tokentail.events;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/**
 * Hands items in batches to an action on a second thread, in their order. What the action throws
 * comes back from a later call.
 */
public final class Relay<T> implements AutoCloseable {
  private static final int BATCH = 1000;

  /** Slack for the moments in which the compiler has one of the cores. */
  private static final int MAX_WAITING = 6;

  private final ExecutorService thread;
  private final Consumer<List<T>> action;
  private final Deque<CompletableFuture<Void>> waiting = new ArrayDeque<>();
  private List<T> batch = new ArrayList<>(BATCH);

  public Relay(String threadName, Consumer<List<T>> action) {
    this.thread = Executors.newSingleThreadExecutor(task -> new Thread(task, threadName));
    this.action = action;
  }

  public void add(T item) {
    batch.add(item);
    if (batch.size() == BATCH) {
      send();
    }
  }

  /** Starts the action on what has been added. */
  public void send() {
    await(MAX_WAITING);
    List<T> full = batch;
    batch = new ArrayList<>(BATCH);
    waiting.add(CompletableFuture.runAsync(() -> action.accept(full), thread));
  }

  private void await(int allBut) {
    while (waiting.size() > allBut || (!waiting.isEmpty() && waiting.element().isDone())) {
      resultOf(waiting.remove());
    }
  }

  /** Waits for work on another thread, and throws what that threw. */
  public static <R> R resultOf(CompletableFuture<R> work) {
    try {
      return work.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }

  /** Returns once the action has had every item. */
  @Override
  public void close() {
    try {
      send();
      await(0);
    } finally {
      thread.shutdown();
    }
  }
}
