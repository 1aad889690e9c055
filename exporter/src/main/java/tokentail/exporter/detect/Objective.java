package tokentail.exporter.detect;

import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * The thresholds of one server.
 *
 * @param slowRatio the share of its expected speed under which a worker is slow
 * @param minSpeedTps tokens a second for each request, under which a worker is overloaded
 * @param peersBy the labels whose values its peers share
 */
public record Objective(
    double slowRatio,
    double minSpeedTps,
    Duration maxQueueWait,
    Duration maxTtft,
    Duration maxStart,
    List<String> peersBy,
    Set<IncidentKind> ignored) {
  public static final Objective DEFAULT =
      new Objective(
          0.7,
          0.5,
          Duration.ofMinutes(5),
          Duration.ofSeconds(10),
          Duration.ofMinutes(30),
          List.of("model", "namespace"),
          Set.of());
}
