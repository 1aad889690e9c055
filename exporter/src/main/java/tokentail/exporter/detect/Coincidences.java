package tokentail.exporter.detect;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;

/**
 * Says what else changed as a worker slowed down. That may be the cause or an effect, so it is only
 * stated.
 */
final class Coincidences {
  private static final double LEAST_HITS = 0.3;
  private static final double ACCEPT_LENGTH_FELL = 0.8;
  private static final int LEAST_PREEMPTED = 3;

  private Coincidences() {}

  /**
   * The finding, with a second sentence if something changed between a healthy window and the
   * troubled ones.
   */
  static Finding addTo(Finding finding, @Nullable Stretch before, List<Stretch> since) {
    if (before == null) {
      return finding;
    }
    List<String> changes = new ArrayList<>();
    Work now = since.get(since.size() - 1).work();
    if (before.work().graphsOff() < now.graphsOff()) {
      changes.add(
          now.running() > before.work().running()
              ? "the batch outgrew its CUDA graphs"
              : "it stopped using CUDA graphs");
    }
    double hitsBefore = hits(List.of(before));
    if (hitsBefore >= LEAST_HITS && hits(since) < hitsBefore / 2) {
      changes.add(
          "prefix cache hits fell from %s to %s"
              .formatted(Words.percent(hitsBefore), Words.percent(hits(since))));
    }
    double preempted = since.stream().mapToDouble(stretch -> stretch.traffic().preempted()).sum();
    if (preempted >= LEAST_PREEMPTED && before.traffic().preempted() == 0) {
      changes.add(Words.count(preempted, "request") + " were preempted");
    }
    if (now.acceptLength() < ACCEPT_LENGTH_FELL * before.work().acceptLength()) {
      changes.add(
          "the accept length fell from %s to %s"
              .formatted(
                  Words.amount(before.work().acceptLength()), Words.amount(now.acceptLength())));
    }
    return changes.isEmpty()
        ? finding
        : new Finding(
            finding.onset(),
            finding.summary() + ". At the same time, " + String.join(", and ", changes),
            finding.figures());
  }

  /** NaN if no prompt came. */
  private static double hits(List<Stretch> windows) {
    double cached = windows.stream().mapToDouble(stretch -> stretch.traffic().cachedTps()).sum();
    return cached
        / (cached + windows.stream().mapToDouble(stretch -> stretch.traffic().promptTps()).sum());
  }
}
