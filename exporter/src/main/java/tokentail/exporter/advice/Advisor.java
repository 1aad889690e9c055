package tokentail.exporter.advice;

import static java.util.Objects.requireNonNullElse;
import static tokentail.events.text.Words.amount;
import static tokentail.events.text.Words.count;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.labels.Labels;

/** Picks the advice that is worth giving to a fleet. */
public final class Advisor {
  private static final int MOST_FOR_A_SERVER = 3;

  /** Replicas are compared once they have run side by side for this long. */
  private static final double LEAST_SECONDS = 600;

  /** A smaller batch costs its requests little, whatever other replicas run. */
  private static final double LEAST_RUNNING = 8;

  private static final double UNEVEN = 2;

  private static final List<Function<Evidence, @Nullable Advice>> RULES =
      List.of(
          BatchRules::runningLimit,
          BatchRules::cacheTooSmall,
          BatchRules::graphsOff,
          BatchRules::graphsOutgrown,
          BatchRules::prefixCacheOff,
          BatchRules::prefixCacheCold,
          BatchRules::underused,
          RequestRules::cpuOffload,
          RequestRules::modelReloads,
          RequestRules::promptsCut,
          RequestRules::promptsReread,
          RequestRules::requestsRefused,
          RequestRules::endlessRequest);

  /** A server, by its labels with {@code model}, and what its log has shown. */
  public record Patient(Labels labels, Evidence evidence) {}

  /**
   * One piece of advice, and the replicas that share it. Its figures are those of the first, which
   * would gain most.
   */
  public record Advised(Advice advice, List<Labels> servers) {}

  private record Given(Labels server, Advice advice) {}

  private Advisor() {}

  /** The most valuable first. */
  public static List<Advised> advise(List<Patient> servers) {
    List<Given> all = new ArrayList<>();
    for (List<Patient> replicas :
        servers.stream()
            .collect(
                Collectors.groupingBy(
                    server -> Arrays.asList(modelOf(server.labels()), server.evidence().peers),
                    LinkedHashMap::new,
                    Collectors.toList()))
            .values()) {
      Patient busiest =
          Collections.max(replicas, Comparator.comparingDouble(server -> load(server.evidence())));
      for (Patient server : replicas) {
        Stream.concat(
                RULES.stream().map(rule -> rule.apply(server.evidence())),
                Stream.of(server.equals(busiest) ? unevenLoad(server, replicas) : null))
            .filter(Objects::nonNull)
            .sorted(Comparator.comparingDouble(advice -> -advice.worth()))
            .limit(MOST_FOR_A_SERVER)
            .forEach(advice -> all.add(new Given(server.labels(), advice)));
      }
    }
    all.sort(Comparator.comparingDouble(given -> -given.advice().worth()));
    return all.stream()
        .collect(
            Collectors.groupingBy(
                given ->
                    List.of(
                        modelOf(given.server()),
                        given.advice().kind(),
                        given.server().getOrEmpty("engine")),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .stream()
        .map(
            sharers ->
                new Advised(sharers.get(0).advice(), sharers.stream().map(Given::server).toList()))
        .toList();
  }

  /** A server with no model is nobody's replica. */
  private static Object modelOf(Labels server) {
    return requireNonNullElse(server.get("model"), server);
  }

  /** The requests that it held on average, idle time included. */
  private static double load(Evidence seen) {
    return seen.seconds() > 0 ? (seen.of(Sign.RUNNING) + seen.of(Sign.QUEUED)) / seen.seconds() : 0;
  }

  private static @Nullable Advice unevenLoad(Patient busiest, List<Patient> replicas) {
    Evidence own = busiest.evidence();
    DoubleSummaryStatistics others =
        replicas.stream()
            .filter(other -> !other.equals(busiest))
            .map(Patient::evidence)
            .filter(
                other ->
                    Math.min(other.toMillis, own.toMillis)
                            - Math.max(other.fromMillis, own.fromMillis)
                        >= 1000
                            * Math.max(LEAST_SECONDS, Math.max(own.seconds(), other.seconds()) / 2))
            .mapToDouble(Advisor::load)
            .summaryStatistics();
    if (own.peers == null
        || others.getCount() == 0
        || load(own) < Math.max(LEAST_RUNNING, UNEVEN * others.getAverage())) {
      return null;
    }
    double even = (load(own) + others.getSum()) / (double) (others.getCount() + 1);
    return new Advice(
        AdviceKind.UNEVEN_LOAD,
        "It held %s on average, and its %s %s"
            .formatted(
                count(load(own), "request"),
                others.getCount() == 1 ? "other replica" : others.getCount() + " other replicas",
                amount(others.getAverage())),
        Map.of("requests", load(own), "requests_of_others", others.getAverage()),
        "Have the router send each request to the least busy replica",
        1,
        "each would hold about " + count(even, "request"));
  }
}
