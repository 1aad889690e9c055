package tokentail.exporter.report;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.cause.IncidentGroup;

/** Incidents with one likely cause, and their costs together. What no log shows is null. */
public record ReportedGroup(
    @JsonUnwrapped IncidentGroup group,
    Instant start,
    @Nullable Long requestsAffected,
    @Nullable Long lostTokens) {
  /** Earliest first. */
  static List<ReportedGroup> of(List<IncidentGroup> groups, List<ReportedIncident> incidents) {
    Map<String, ReportedIncident> byId =
        incidents.stream()
            .collect(
                Collectors.toMap(
                    incident -> incident.row().id(),
                    incident -> incident,
                    (first, again) -> first));
    return groups.stream()
        .map(
            group -> {
              List<ReportedIncident> members =
                  group.incidents().stream().map(id -> requireNonNull(byId.get(id))).toList();
              return new ReportedGroup(
                  group,
                  members.get(0).row().start(),
                  sum(members, ReportedIncident::requestsAffected),
                  sum(members, ReportedIncident::lostTokens));
            })
        .sorted(Comparator.comparing(ReportedGroup::start))
        .toList();
  }

  private static @Nullable Long sum(
      List<ReportedIncident> incidents, Function<ReportedIncident, @Nullable Long> cost) {
    return incidents.stream().map(cost).filter(Objects::nonNull).reduce(Long::sum).orElse(null);
  }
}
