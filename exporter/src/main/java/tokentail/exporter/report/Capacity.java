package tokentail.exporter.report;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.story.LoadSample;

/**
 * How a worker's speed and KV cache follow its load, and the load at which each would run out.
 *
 * <p>The time of a step grows in a nearly straight line with the requests in it, and so does the
 * cache that they hold. Both lines are followed only a little way past the highest load seen.
 */
final class Capacity {
  private static final double FURTHEST = 1.5;
  private static final double FULL = 0.95;

  /** Each group of loads is this much higher than the one before. */
  private static final double GROUP_RATIO = 1.2;

  private static final int LEAST_GROUPS = 3;
  private static final int LEAST_LINES = 10;

  /** The lines with about the same number of requests running. */
  private static final class Group {
    private long lines;
    private double running;
    private double speedTps;
    private long linesWithUsage;
    private double tokenUsage;

    double meanRunning() {
      return running / (double) lines;
    }

    double meanSpeedTps() {
      return speedTps / (double) lines;
    }

    double meanUsage() {
      return tokenUsage / (double) linesWithUsage;
    }
  }

  private final Map<Integer, Group> groups = new TreeMap<>();
  private double mostRunning;

  void add(LoadSample line) {
    if (line.speedTps() > 0 && line.workerRunning() >= 1) {
      Group group =
          groups.computeIfAbsent(
              (int) (Math.log(line.workerRunning()) / Math.log(GROUP_RATIO)),
              unused -> new Group());
      group.lines++;
      group.running += line.workerRunning();
      group.speedTps += line.speedTps();
      if (!Double.isNaN(line.tokenUsage())) {
        group.linesWithUsage++;
        group.tokenUsage += line.tokenUsage();
      }
      mostRunning = Math.max(mostRunning, line.workerRunning());
    }
  }

  /** Null if no line told a speed. */
  ReportedServer.@Nullable CapacityEstimate estimate(double minSpeedTps) {
    if (groups.isEmpty()) {
      return null;
    }
    boolean enough =
        groups.size() >= LEAST_GROUPS
            && groups.values().stream().mapToLong(group -> group.lines).sum() >= LEAST_LINES;
    return new ReportedServer.CapacityEstimate(
        Math.round(mostRunning),
        minSpeedTps,
        groups.values().stream()
            .map(
                group ->
                    new ReportedServer.LoadLevel(
                        group.lines,
                        PageJson.rounded(group.meanRunning()),
                        PageJson.rounded(group.meanSpeedTps()),
                        PageJson.rounded(group.meanUsage())))
            .toList(),
        enough ? Math.round(FURTHEST * mostRunning) : null,
        enough ? limit(loadAt(1 / minSpeedTps, group -> 1 / group.meanSpeedTps())) : null,
        enough ? limit(loadAt(FULL, Group::meanUsage)) : null);
  }

  private @Nullable Long limit(double running) {
    return running <= FURTHEST * mostRunning ? Math.max(1, Math.round(running)) : null;
  }

  /**
   * The load at which the straight line that fits best reaches a value, or NaN if it never does. A
   * group of few lines counts for less, but a usual load does not outweigh the rare high ones.
   */
  private double loadAt(double value, ToDoubleFunction<Group> figure) {
    double weight = 0;
    double x = 0;
    double y = 0;
    double xx = 0;
    double xy = 0;
    for (Group group : groups.values()) {
      double w = (double) Math.min(group.lines, LEAST_LINES);
      weight += w;
      x += w * group.meanRunning();
      y += w * figure.applyAsDouble(group);
      xx += w * group.meanRunning() * group.meanRunning();
      xy += w * group.meanRunning() * figure.applyAsDouble(group);
    }
    double slope = (weight * xy - x * y) / (weight * xx - x * x);
    return slope > 0 ? (value - (y - slope * x) / weight) / slope : Double.NaN;
  }
}
