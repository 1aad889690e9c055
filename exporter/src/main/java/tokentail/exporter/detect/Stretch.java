package tokentail.exporter.detect;

import org.jspecify.annotations.Nullable;

/** A full window: its work, its first line, and the traffic during it. */
record Stretch(Work work, Place first, Traffic traffic) {
  /** The length of a window in release 0.2.0, which stored no traffic. */
  private static final double STORED_SECONDS = 40;

  Stretch(Work work, Place first, @Nullable Traffic traffic) {
    this.work = work;
    this.first = first;
    this.traffic =
        traffic != null
            ? traffic
            : new Traffic(STORED_SECONDS, work.running(), 0, 0, work.total(), 0, 0, 0, 0);
  }

  double seconds() {
    return traffic.seconds();
  }

  /** The most requests that it had running, by its best lines or on average. */
  double running() {
    return Math.max(work.running(), traffic.running());
  }

  /**
   * Whether it has more requests running than another, though no more is asked of it. Servers that
   * log only requests often run on a CPU, where more demand raises no other figure.
   */
  boolean hasPiledUpSince(Stretch other) {
    return work.measure() == Work.Measure.STEPS
        && traffic.hasMoreRunningThan(other.traffic)
        && !traffic.showsMoreDemandThan(other.traffic);
  }
}
