package tokentail.exporter.report;

import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;
import tokentail.exporter.advice.Symptoms;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.story.LoadSample;

/**
 * How a worker's speed and KV cache follow its load, and the limit that it met or would meet first.
 *
 * <p>The time of a step grows in a nearly straight line with the requests in it, and so does the
 * cache that they hold. Both lines are followed only a little way past the highest load seen.
 */
final class Capacity {
  private static final double FURTHEST = 1.5;
  private static final double FULL = 0.95;
  private static final double ROOMY = 0.8;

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

  /** The running requests on the lines that showed each limit. */
  private final Map<Limit, DoubleSummaryStatistics> met = new EnumMap<>(Limit.class);

  /** How many lines had a queue and room in the cache, at about the highest load so far. */
  private long queuedAtMost;

  /** What can keep a worker from taking more requests. */
  enum Limit {
    CACHE(
        "Its KV cache was full with about %s running.",
        "Its KV cache would fill first, at about %s running."),
    SPEED(
        "Requests got under min-speed with about %s running.",
        "Requests would get under min-speed first, at about %s running."),
    RUNNING(
        "Requests queued with %s running while the cache had room, so that is its limit on running requests.",
        "");

    private final String met;
    private final String foreseen;

    Limit(String met, String foreseen) {
      this.met = met;
      this.foreseen = foreseen;
    }
  }

  /** Notes a limit that an incident shows. */
  void meet(Limit limit, double running) {
    met.computeIfAbsent(limit, unused -> new DoubleSummaryStatistics()).accept(running);
  }

  void add(LoadSample line) {
    if (line.tokenUsage() >= FULL && line.workerRunning() >= 1) {
      meet(Limit.CACHE, line.workerRunning());
    }
    queuedAtMost = Symptoms.AT_LIMIT * line.workerRunning() > mostRunning ? 0 : queuedAtMost;
    if (line.speedTps() > 0
        && line.workerRunning() >= Symptoms.AT_LIMIT * mostRunning
        && line.queued() > 0
        && line.tokenUsage() < ROOMY) {
      queuedAtMost++;
    }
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
    Map<Limit, Double> limits = new EnumMap<>(Limit.class);
    met.forEach((limit, running) -> limits.put(limit, running.getAverage()));
    if (queuedAtMost >= LEAST_LINES) {
      limits.put(Limit.RUNNING, mostRunning);
    }
    boolean wasMet = !limits.isEmpty();
    if (!wasMet && enough) {
      limits.put(Limit.SPEED, loadAt(1 / minSpeedTps, group -> 1 / group.meanSpeedTps()));
      limits.put(Limit.CACHE, loadAt(FULL, Group::meanUsage));
      // A line that reaches a limit below a load that was served is simply wrong.
      limits
          .values()
          .removeIf(running -> !(running >= mostRunning && running <= FURTHEST * mostRunning));
    }
    Map.Entry<Limit, Double> first =
        limits.entrySet().stream().min(Map.Entry.comparingByValue()).orElse(null);
    String seen =
        "It ran up to " + Words.count(mostRunning, "request") + " at once on one worker. ";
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
        first == null ? null : first.getKey().name().toLowerCase(Locale.ROOT),
        first == null ? null : Math.round(first.getValue()),
        seen
            + (first == null
                ? "Its log does not show a limit."
                : (wasMet ? first.getKey().met : first.getKey().foreseen)
                    .formatted(Words.amount(Math.rint(first.getValue())))));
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
