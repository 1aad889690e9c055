package tokentail.exporter.report;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.LocalDate;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.detect.Objective;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.fleet.Tallied;
import tokentail.exporter.labels.NaturalOrder;
import tokentail.exporter.pages.PageJson;

/** Adds up what each model delivered on each day, while a history is played. */
final class UsageLedger {
  static final String UNNAMED = "(no model named)";
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
  private static final long MINUTE_MILLIS = 60_000;
  private static final double HOUR_SECONDS = 3600;

  /** A server at one moment. */
  record Replica(
      @Nullable String model,
      ServerState state,
      double requests,
      Objective objective,
      boolean estimatesTokens) {}

  private static final class Day {
    private final Map<Tallied, Double> counts = new EnumMap<>(Tallied.class);
    private double upSeconds;
    private double busySeconds;
    private double availableSeconds;
    private double downSeconds;
    private double cost;
    private boolean costUnknown;
    private long replicas;
    private long minute;
    private double minuteRequestSeconds;
    private double minuteSeconds;
    private double peakRequests;
    private @Nullable Double objective;
    private boolean estimated;

    void endMinute() {
      peakRequests =
          Math.max(peakRequests, minuteSeconds > 0 ? minuteRequestSeconds / minuteSeconds : 0);
      minuteRequestSeconds = 0;
      minuteSeconds = 0;
    }
  }

  private final Map<String, NavigableMap<Long, Day>> models = new HashMap<>();

  /** Those whose last replica failed. Until one is up again, starting counts as being down. */
  private final Set<String> failed = new HashSet<>();

  private Day day(@Nullable String model, long millis) {
    return models
        .computeIfAbsent(requireNonNullElse(model, UNNAMED), unused -> new TreeMap<>())
        .computeIfAbsent(millis / DAY_MILLIS, unused -> new Day());
  }

  void count(long millis, @Nullable String model, Tallied what, double amount) {
    day(model, millis).counts.merge(what, amount, Double::sum);
  }

  /** Takes the servers as they were for so many seconds up to a time. */
  void sample(long millis, double seconds, Stream<Replica> servers) {
    servers
        .collect(Collectors.groupingBy(server -> requireNonNullElse(server.model(), UNNAMED)))
        .forEach((model, replicas) -> sample(day(model, millis), model, millis, seconds, replicas));
  }

  private void sample(Day day, String model, long millis, double seconds, List<Replica> replicas) {
    if (millis / MINUTE_MILLIS != day.minute) {
      day.minute = millis / MINUTE_MILLIS;
      day.endMinute();
    }
    day.minuteSeconds += seconds;
    long up = 0;
    boolean broken = false;
    for (Replica replica : replicas) {
      switch (replica.state()) {
        case SERVING, IDLE, PAUSED -> up++;
        case CRASHED, STALLED, UNHEALTHY -> broken = true;
        default -> {}
      }
      if (replica.state() == ServerState.SERVING) {
        day.busySeconds += seconds;
        day.minuteRequestSeconds += replica.requests() * seconds;
        day.estimated |= replica.estimatesTokens();
      }
      Double price = replica.objective().costPerHour();
      day.costUnknown |= price == null;
      day.cost += requireNonNullElse(price, 0.0) * seconds / HOUR_SECONDS;
      day.objective =
          replica.objective().availability() == null
              ? day.objective
              : replica.objective().availability();
    }
    if (up > 0) {
      failed.remove(model);
      day.availableSeconds += seconds;
    } else if (broken || failed.contains(model)) {
      failed.add(model);
      day.downSeconds += seconds;
    }
    day.upSeconds += (double) up * seconds;
    day.replicas = Math.max(day.replicas, up);
  }

  /** {@code capacities} are the requests that one replica of each model can run. */
  List<ModelUsage> usage(Map<String, Double> capacities) {
    return models.entrySet().stream()
        .sorted(Map.Entry.comparingByKey(NaturalOrder.NAMES))
        .map(
            model ->
                new ModelUsage(
                    model.getKey(),
                    model.getValue().entrySet().stream()
                        .map(
                            day ->
                                row(
                                    day.getKey(),
                                    day.getValue(),
                                    capacities.getOrDefault(model.getKey(), 0.0)))
                        .toList()))
        .toList();
  }

  private static ModelUsage.Day row(long epochDay, Day day, double capacity) {
    day.endMinute();
    Long requests = whole(day.counts.get(Tallied.REQUESTS));
    Long failures = whole(day.counts.get(Tallied.FAILED_REQUESTS));
    double generated = day.counts.getOrDefault(Tallied.GENERATED_TOKENS, 0.0);
    double meant = day.availableSeconds + day.downSeconds;
    return new ModelUsage.Day(
        LocalDate.ofEpochDay(epochDay).toString(),
        requests,
        failures == null && requests != null ? Long.valueOf(0) : failures,
        whole(day.counts.get(Tallied.PROMPT_TOKENS)),
        whole(day.counts.get(Tallied.CACHED_TOKENS)),
        whole(day.counts.get(Tallied.GENERATED_TOKENS)),
        PageJson.rounded(day.busySeconds / day.upSeconds),
        meant > 0 ? Math.floor(1e5 * day.availableSeconds / meant) / 1e5 : null,
        day.replicas == 0 ? null : day.replicas,
        capacity > 0 && day.peakRequests > 0
            ? (long) Math.ceil(day.peakRequests / capacity - 1e-9)
            : null,
        day.costUnknown || day.cost == 0 ? null : PageJson.rounded(1e6 * day.cost / generated),
        day.objective,
        day.estimated);
  }

  private static @Nullable Long whole(@Nullable Double count) {
    return count == null ? null : Math.round(count);
  }
}
