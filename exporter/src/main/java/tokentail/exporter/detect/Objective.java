package tokentail.exporter.detect;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The thresholds of one server.
 *
 * @param slowRatio the share of its expected speed under which a worker is slow
 * @param minSpeedTps tokens a second for each request, under which a worker is overloaded
 * @param costPerHour of one server, in any currency
 * @param availability the share of time in which its model should be up
 * @param peersBy the labels whose values its peers share
 */
public record Objective(
    double slowRatio,
    double minSpeedTps,
    Duration maxQueueWait,
    Duration maxTtft,
    Duration maxStart,
    List<String> peersBy,
    Set<IncidentKind> ignored,
    @Nullable Double costPerHour,
    @Nullable Double availability) {
  public static final Objective DEFAULT =
      new Objective(
          0.7,
          0.5,
          Duration.ofMinutes(5),
          Duration.ofSeconds(10),
          Duration.ofMinutes(30),
          List.of("model", "namespace"),
          Set.of(),
          null,
          null);
}
