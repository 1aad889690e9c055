package tokentail.exporter.consume;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.Clock;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.kafka.common.utils.Utils;
import tokentail.events.ClockSteps;
import tokentail.events.Event;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.detect.Peers;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.exporter.fleet.Fleet;
import tokentail.exporter.fleet.FleetClock;
import tokentail.exporter.fleet.FleetView;
import tokentail.exporter.fleet.Limits;

/**
 * The hosts of one partition, and the offset that their state reflects. One thread changes it; the
 * lock is there for those that take views.
 */
final class Shard implements AutoCloseable {
  /** An event, and when its record was sent by the exporter's clock, or -1. */
  record Sent(Event event, long atMillis) {}

  private final int partition;
  private final long targetOffset;
  private final Fleet fleet;
  private final Clock clock;
  private final ClockSteps steps;
  private int partitionCount;
  private long offset;
  private long nowMillis;
  private volatile boolean shown;

  /** A shard that stays hidden until it has reached {@code targetOffset}. */
  Shard(
      int partition,
      int partitionCount,
      long targetOffset,
      ExportSettings settings,
      Limits limits,
      Peers peers,
      Clock clock) {
    this.clock = clock;
    this.steps = new ClockSteps(clock::wallTime, clock::monotonicTime);
    this.partition = partition;
    this.partitionCount = partitionCount;
    this.targetOffset = targetOffset;
    this.fleet = new Fleet(settings, FleetClock.live(() -> nowMillis), limits, peers);
  }

  void restore(Snapshot snapshot, boolean excuseDowntime) throws IOException {
    try (InputStream json = snapshot.open()) {
      fleet.restore(json, snapshot.version());
    }
    partitionCount = snapshot.partitionCount();
    offset = snapshot.offset();
    if (offset > targetOffset) {
      // The topic was made anew, or has lost its end. All that it holds is counted afresh.
      offset = 0;
      fleet.resetCounters();
    }
    if (excuseDowntime) {
      fleet.postponeForgetting(Math.max(0, clock.wallTime() - snapshot.savedAtMillis()));
    }
  }

  /**
   * While catching up, a record counts as heard when it was sent. Otherwise an agent that died an
   * hour ago, while no exporter ran, would seem alive when its last heartbeat is read.
   */
  synchronized void apply(List<Sent> events) {
    long arrivedAtMillis = now();
    for (Sent sent : events) {
      nowMillis =
          shown || sent.atMillis() < 0
              ? arrivedAtMillis
              : Math.min(sent.atMillis(), arrivedAtMillis);
      fleet.apply(sent.event());
    }
  }

  /** The wall clock. If it has been set, no agent or server has been silent for any longer. */
  private synchronized long now() {
    long step = steps.look();
    if (step != 0) {
      fleet.ownClockStepped(step);
    }
    return steps.wallMillis();
  }

  void judgeBy(Objectives objectives) {
    fleet.judgeBy(objectives);
  }

  long offset() {
    return offset;
  }

  void advanceTo(long offset) {
    this.offset = offset;
    shown |= offset >= targetOffset;
  }

  boolean isShown() {
    return shown;
  }

  synchronized FleetView view() {
    nowMillis = now();
    return fleet.view();
  }

  /** Frees what is forgotten, and lets go of the hosts that added partitions took elsewhere. */
  synchronized void sweep(int partitionsNow) {
    if (shown) {
      nowMillis = now();
      if (partitionsNow > partitionCount) {
        fleet.dropMovedHosts(
            host ->
                Utils.toPositive(Utils.murmur2(host.getBytes(UTF_8))) % partitionsNow != partition);
      }
    }
    fleet.sweep();
  }

  int serverCount() {
    return fleet.serverCount();
  }

  Snapshot snapshot() {
    return new Snapshot(
        partition, offset, now(), partitionCount, Fleet.stateVersion(), Snapshot.pack(fleet));
  }

  @Override
  public void close() {
    fleet.close();
  }
}
