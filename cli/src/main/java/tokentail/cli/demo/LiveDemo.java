package tokentail.cli.demo;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.Failure;

/** Keeps a {@link DemoFleet} in step with the wall clock. */
public final class LiveDemo implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LiveDemo.class);

  private final Path folder;
  private final ZoneId zone;
  private final Thread writer = new Thread(this::keepWriting, "demo-fleet");
  private volatile boolean closed;

  public LiveDemo(Path folder, ZoneId zone) {
    this.folder = folder;
    this.zone = zone;
  }

  /** The files that it will write. */
  public List<Path> files() {
    return new DemoFleet(folder, ZonedDateTime.now(zone)).files();
  }

  /** The fleet's timeline counts from this call. */
  public void start() {
    writer.start();
  }

  private void keepWriting() {
    DemoFleet fleet = new DemoFleet(folder, ZonedDateTime.now(zone), Duration.ofMinutes(3));
    LOG.info("A simulated fleet logs to {}. Open the live page, and watch:", folder);
    fleet.timeline().forEach(line -> LOG.info("  {}", line));
    LOG.info(
        "Slowdowns are judged after two minutes, a queue after five, and a full cache after nine.");
    LOG.info(
        "All but the slow replica recover after 10 minutes, and it repeats every 45 minutes. Ctrl-C ends the demo.");
    try {
      while (!closed) {
        fleet.advanceTo(Instant.now());
        LockSupport.parkNanos(DemoFleet.TICK.toNanos());
      }
    } catch (IOException e) {
      LOG.error(
          "the simulated fleet has stopped, since it cannot write to {} ({}): start the demo again",
          folder,
          Failure.reason(e));
    }
  }

  @Override
  public void close() {
    closed = true;
    try {
      writer.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
