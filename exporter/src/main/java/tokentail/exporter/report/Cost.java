package tokentail.exporter.report;

import java.time.Duration;
import java.util.Map;
import tokentail.exporter.detect.Incident;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.story.Column;
import tokentail.exporter.story.Points;

/**
 * An estimate of what an incident cost, from the server's points before it and during it.
 *
 * @param troubledWorkers how many of the workers had such an incident at the time
 */
record Cost(Incident incident, long endMillis, Points points, int workers, long troubledWorkers) {
  private static final long BEFORE_MILLIS = Duration.ofMinutes(5).toMillis();

  private long startMillis() {
    return incident.finding().onset().timeMillis();
  }

  private double share() {
    return incident.worker() == null ? 1 : 1.0 / Math.max(1, workers);
  }

  /** A point that straddles the onset counts in proportion. */
  private double during(Column column) {
    long step = points.stepSeconds() * 1000;
    long nextStep = (startMillis() / step + 1) * step;
    double straddling = orZero(points.over(column, nextStep - step, nextStep));
    double inside = (double) (Math.min(nextStep, endMillis + 1000) - startMillis()) / (double) step;
    return straddling * (column == Column.FAILED_REQUESTS ? 1 : inside)
        + orZero(points.over(column, nextStep, endMillis + 1));
  }

  /** Those that failed, or else those in flight at the onset and those that came meanwhile. */
  double requests() {
    return switch (incident.kind()) {
      case FAILING -> during(Column.FAILED_REQUESTS);
      case UNRECOGNISED -> Double.NaN;
      default -> share() * (inFlight() + during(Column.REQUESTS));
    };
  }

  private double inFlight() {
    Map<String, Double> figures = incident.finding().figures();
    // A stall's own figures are those of one worker.
    if (incident.kind() == IncidentKind.STALLED && figures.containsKey("running") && workers <= 1) {
      return figures.getOrDefault("running", 0.0) + figures.getOrDefault("queued", 0.0);
    }
    boolean wasAtWork = tokensBefore() > 0 || during(Column.TOKENS) > 0;
    return wasAtWork
        ? orZero(points.at(Column.RUNNING, startMillis()))
            + orZero(points.at(Column.QUEUED, startMillis()))
        : 0;
  }

  /**
   * The tokens that it would have made besides, had its clients kept it as busy. A queue only
   * delays tokens.
   */
  double lostTokens() {
    return switch (incident.kind()) {
      case CRASHED, STALLED, UNHEALTHY ->
          Math.max(
              0,
              rateBefore() * (double) (endMillis - startMillis()) / 1000 - during(Column.TOKENS));
      case SLOW, SLOW_ROLLOUT, SLOWER_THAN_PEERS, DECAY -> {
        double ratio = incident.finding().figures().getOrDefault("ratio", Double.NaN);
        // A slow worker made `ratio` of what each healthy one made.
        double slowShare = Math.min(1, share() * (double) troubledWorkers);
        double ownShare = ratio * share() / (1 - slowShare + ratio * slowShare);
        // A decay is a slide, and reached its ratio only at the verdict.
        double part = incident.kind() == IncidentKind.DECAY ? 0.5 : 1;
        yield part * during(Column.TOKENS) * ownShare * (1 / ratio - 1);
      }
      case STUCK_STARTING, SILENT, FAILING, OVERLOADED, CACHE_FULL, HIGH_TTFT, UNRECOGNISED ->
          Double.NaN;
    };
  }

  private long lookBackMillis() {
    long step = points.stepSeconds() * 1000;
    long from =
        Math.max(
            startMillis() - Math.max(BEFORE_MILLIS, 2 * step),
            points.size() == 0 ? 0 : points.second(0) * 1000);
    return from / step * step;
  }

  private double tokensBefore() {
    return orZero(points.over(Column.TOKENS, lookBackMillis(), startMillis() + 1));
  }

  private double rateBefore() {
    return 1000 * tokensBefore() / (double) Math.max(1000, startMillis() - lookBackMillis());
  }

  private static double orZero(double value) {
    return Double.isNaN(value) ? 0 : value;
  }
}
