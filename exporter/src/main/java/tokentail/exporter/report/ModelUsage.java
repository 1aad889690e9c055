package tokentail.exporter.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one model delivered, day by day in UTC. What the logs do not show is null. */
public record ModelUsage(String model, List<Day> days) {
  /**
   * One day.
   *
   * @param estimated whether the tokens come from the rates of batch lines, and not from each
   *     request
   * @param busyShare of the time that its replicas were up
   * @param availability the share of time in which a replica was up, of that in which one was meant
   *     to be
   * @param replicas the most that were up at once
   * @param replicasNeeded for its busiest minute, if each took as many requests as one has been
   *     seen to
   * @param costPerMillionTokens generated
   */
  public record Day(
      String date,
      @Nullable Long requests,
      @Nullable Long failedRequests,
      @Nullable Long promptTokens,
      @Nullable Long cachedTokens,
      @Nullable Long generatedTokens,
      @Nullable Double busyShare,
      @Nullable Double availability,
      @Nullable Long replicas,
      @Nullable Long replicasNeeded,
      @Nullable Double costPerMillionTokens,
      @Nullable Double availabilityObjective,
      boolean estimated) {}
}
