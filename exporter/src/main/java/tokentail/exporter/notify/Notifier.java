package tokentail.exporter.notify;

import io.micrometer.core.instrument.MeterRegistry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.exporter.consume.StateRecords;
import tokentail.exporter.fleet.FleetView;

/** Runs a {@link Courier} for each receiver, on a thread of its own. */
public final class Notifier implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);
  private static final long PAUSE_MILLIS = 1_000;

  /**
   * A look at a large fleet takes a while, so the pause is longer by so much for each of its
   * servers.
   */
  private static final double PAUSE_MILLIS_A_SERVER = 0.5;

  private final Courier.Watch watch;
  private final Supplier<StateRecords> records;
  private final MeterRegistry meters;
  private volatile int servers;
  private volatile Map<Courier, Thread> running = Map.of();
  private CountDownLatch stop = new CountDownLatch(1);

  public Notifier(Courier.Watch watch, Supplier<StateRecords> records, MeterRegistry meters) {
    this.watch =
        new Courier.Watch(
            () -> counted(watch.views().get()), watch.shared(), watch.topic(), watch.clock());
    this.records = records;
    this.meters = meters;
  }

  private Map<Integer, FleetView> counted(Map<Integer, FleetView> views) {
    servers = views.values().stream().mapToInt(view -> view.servers().size()).sum();
    return views;
  }

  /** Replaces the receivers. One that stays goes on from what it has been told. */
  public synchronized void sendTo(List<Receiver> receivers, String pageUrl) {
    close();
    CountDownLatch stopped = new CountDownLatch(1);
    stop = stopped;
    Map<Courier, Thread> started = new LinkedHashMap<>();
    for (Receiver receiver : receivers) {
      Courier courier = new Courier(receiver, pageUrl, watch, records.get(), meters);
      Thread thread = new Thread(() -> run(courier, stopped), "notify-" + receiver);
      thread.setDaemon(true);
      thread.start();
      started.put(courier, thread);
    }
    running = started;
  }

  private void run(Courier courier, CountDownLatch stopped) {
    try (courier) {
      do {
        try {
          courier.step();
        } catch (KafkaException e) {
          LOG.debug("what was sent is not stored yet", e);
        } catch (RuntimeException e) {
          // Its message is left out, since it might quote the receiver's URL.
          LOG.error(
              "Notifying failed unexpectedly ({}), and is tried again", e.getClass().getName());
        }
      } while (!stopped.await(
          PAUSE_MILLIS + (long) (PAUSE_MILLIS_A_SERVER * servers), TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** A sentence for each receiver that does not take its messages. */
  public List<String> problems() {
    return running.keySet().stream().flatMap(courier -> courier.problem().stream()).toList();
  }

  /** Lets a message that is in flight arrive and be noted, so that it is not sent again. */
  @Override
  public synchronized void close() {
    stop.countDown();
    long deadline = System.nanoTime() + Poster.PATIENCE.plusSeconds(1).toNanos();
    for (Thread thread : running.values()) {
      try {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      thread.interrupt();
    }
    running = Map.of();
  }
}
