package tokentail.exporter.report;

import java.time.Duration;
import java.util.Map;
import tokentail.exporter.detect.Incident;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.story.Column;
import tokentail.exporter.story.Points;

/**
 * An estimate of what an incident cost, from the server's points before it and during it. What they
 * do not show is NaN.
 *
 * @param troubledWorkers how many of the workers had such an incident at the time
 */
record Cost(Incident incident, long endMillis, Points points, int workers, long troubledWorkers) {
  private static final long BEFORE_MILLIS = Duration.ofMinutes(5).toMillis();

  /** A server that made no token for this long before the onset had no work. */
  private static final long AT_WORK_MILLIS = Duration.ofSeconds(30).toMillis();

  /** Under the same demand, the tokens of a few minutes vary by this share. */
  private static final double SAME_DEMAND = 0.1;

  private long startMillis() {
    return incident.finding().onset().timeMillis();
  }

  private long stepMillis() {
    return points.stepSeconds() * 1000;
  }

  private double share() {
    return incident.worker() == null ? 1 : 1.0 / Math.max(1, workers);
  }

  /** A point that straddles the onset counts in proportion. */
  private double during(Column column) {
    long nextStep = (startMillis() / stepMillis() + 1) * stepMillis();
    double straddling = orZero(points.over(column, nextStep - stepMillis(), nextStep));
    double inside =
        (double) (Math.min(nextStep, endMillis + 1) - startMillis()) / (double) stepMillis();
    return straddling * (column == Column.FAILED_REQUESTS ? 1 : inside)
        + orZero(points.over(column, nextStep, endMillis + 1));
  }

  /** Those that failed, or else those in flight at the onset and those that came meanwhile. */
  double requests() {
    return switch (incident.kind()) {
      case FAILING -> during(Column.FAILED_REQUESTS);
      case UNRECOGNISED, STUCK_STARTING -> Double.NaN;
      default -> share() * (inFlight() + during(Column.REQUESTS));
    };
  }

  private double inFlight() {
    Map<String, Double> figures = incident.finding().figures();
    // A stall's own figures are those of one worker.
    if (incident.kind() == IncidentKind.STALLED && figures.containsKey("running") && workers <= 1) {
      return figures.getOrDefault("running", 0.0) + figures.getOrDefault("queued", 0.0);
    }
    return wasAtWork()
        ? orZero(points.at(Column.RUNNING, startMillis()))
            + orZero(points.at(Column.QUEUED, startMillis()))
        : 0;
  }

  private boolean wasAtWork() {
    return points.over(
            Column.TOKENS, startMillis() - AT_WORK_MILLIS - stepMillis(), startMillis() + 1)
        > 0;
  }

  /**
   * The tokens by which it fell short of its rate before. A slow server that kept up with its
   * clients has lost none, and neither has one with a queue: those only delay tokens.
   */
  double lostTokens() {
    return switch (incident.kind()) {
      case CRASHED, STALLED, UNHEALTHY -> wasAtWork() ? Math.max(0, undelivered()) : Double.NaN;
      case SLOW, DECAY -> {
        double missing = undelivered() / (double) troubledWorkers;
        double ofSpeed = whatFullSpeedWouldAdd();
        // If demand fell as well, the slowdown explains only a part.
        yield missing > SAME_DEMAND * ofSpeed ? Math.min(missing, ofSpeed) : 0;
      }
      default -> Double.NaN;
    };
  }

  /** By what factor its requests took longer to decode. */
  double slowdown() {
    return 1 / ratio();
  }

  private double ratio() {
    return incident.finding().figures().getOrDefault("ratio", Double.NaN);
  }

  private double whatFullSpeedWouldAdd() {
    // A slow worker made `ratio` of what each healthy one made.
    double slowShare = Math.min(1, share() * (double) troubledWorkers);
    return during(Column.TOKENS) * share() * (1 - ratio()) / (1 - slowShare + ratio() * slowShare);
  }

  /** What it made above its earlier rate just afterwards was only late. */
  private double undelivered() {
    long length = endMillis - startMillis();
    long from =
        Math.max(
                startMillis() - Math.max(BEFORE_MILLIS, 2 * stepMillis()),
                points.size() == 0 ? 0 : points.second(0) * 1000)
            / stepMillis()
            * stepMillis();
    long until = (startMillis() / stepMillis()) * stepMillis();
    if (until <= from) {
      return Double.NaN;
    }
    double perMilli = orZero(points.over(Column.TOKENS, from, until)) / (double) (until - from);
    long after = Math.max(Math.min(length, BEFORE_MILLIS), stepMillis());
    double caughtUp =
        orZero(points.over(Column.TOKENS, endMillis + 1, endMillis + 1 + after))
            - (1 + SAME_DEMAND) * perMilli * (double) after;
    return perMilli * (double) length - during(Column.TOKENS) - Math.max(0, caughtUp);
  }

  static double orZero(double value) {
    return Double.isNaN(value) ? 0 : value;
  }
}
