package tokentail.exporter.replay;

import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.exporter.fleet.FleetView;

/** History played against the wall clock. One thread plays; any may look. */
public final class Playback implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Playback.class);
  private static final long TICK_MILLIS = 100;

  private final Timeline timeline;
  private final long firstMillis;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private double nowMillis;

  Playback(Timeline timeline, long fromMillis) {
    this.timeline = timeline;
    this.firstMillis = timeline.skipEmptiness(fromMillis);
    this.nowMillis = (double) firstMillis;
    if (!isEmpty()) {
      timeline.advanceTo(firstMillis);
    }
  }

  /** Whether the range has nothing to show. */
  public boolean isEmpty() {
    return firstMillis > timeline.lastMillis();
  }

  /** Plays to the end of the range, and holds its last moment until {@link #stop}. */
  public void play(double speed, Progress progress) throws InterruptedException {
    long lastMillis = timeline.lastMillis();
    LOG.info(
        "playing {} to {}", Instant.ofEpochMilli(firstMillis), Instant.ofEpochMilli(lastMillis));
    long tickNanos = System.nanoTime();
    while (nowMillis < lastMillis) {
      if (stopped.await(TICK_MILLIS, TimeUnit.MILLISECONDS)) {
        return;
      }
      long elapsedNanos = System.nanoTime() - tickNanos;
      tickNanos += elapsedNanos;
      advanceBy(speed * elapsedNanos / 1e6);
      progress.report("playing", (nowMillis - firstMillis) / (lastMillis - firstMillis));
    }
    LOG.info("reached the end; its last moment stays on the page until you stop this");
    stopped.await();
  }

  synchronized void advanceBy(double millis) {
    double next = Math.max(nowMillis + millis, (double) timeline.skipEmptiness((long) nowMillis));
    nowMillis = Math.min(next, (double) timeline.lastMillis());
    timeline.advanceTo((long) nowMillis);
  }

  /** The moment of history that is being shown. */
  public synchronized long nowMillis() {
    return (long) nowMillis;
  }

  public synchronized FleetView view() {
    return timeline.view();
  }

  /** Makes {@link #play} return. Any thread may call it. */
  public void stop() {
    stopped.countDown();
  }

  @Override
  public synchronized void close() {
    timeline.close();
  }
}
