package tokentail.exporter.http;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.incidents.Incident;
import tokentail.exporter.incidents.IncidentKind;
import tokentail.exporter.incidents.Verdicts;
import tokentail.exporter.metrics.ServerView;

/** A server as the status page shows it. */
record ServerRow(ServerView view, Load load, Trend trend) {
  private static final List<String> CONDITIONS_WORST_FIRST =
      Stream.concat(
              Stream.of(IncidentKind.values()).map(ServerRow::word),
              Stream.of("unknown", "starting", "serving", "idle", "stopped"))
          .toList();

  /** Then by name, so that rows keep their places from one refresh to the next. */
  static final Comparator<ServerRow> WORST_FIRST =
      comparing((ServerRow row) -> row.view().stale())
          .thenComparingInt(row -> CONDITIONS_WORST_FIRST.indexOf(row.condition()))
          .thenComparing(ServerRow::view, StatusReport.BY_NAME);

  static ServerRow of(ServerView view, Trend trend) {
    return new ServerRow(view, Load.of(view), trend);
  }

  String state() {
    return requireNonNull(view.state()).toString();
  }

  /** The worst open incident, unless the state already says it. */
  @Nullable String note() {
    String worst = open().findFirst().map(incident -> word(incident.kind())).orElse(state());
    return worst.equals(state()) ? null : worst;
  }

  /** The note if there is one, or else the state. */
  String condition() {
    String note = note();
    return note == null ? state() : note;
  }

  @Nullable String crashReason() {
    return open().map(Incident::reason).filter(Objects::nonNull).findFirst().orElse(null);
  }

  /** While a worker is slow, the speed that it should have. */
  @Nullable Double usualSpeedTps() {
    return open()
        .filter(incident -> incident.kind() == IncidentKind.SLOW)
        .flatMap(
            slow ->
                view.verdicts().speeds().stream()
                    .filter(speed -> Objects.equals(speed.worker(), slow.worker())))
        .map(Verdicts.Speed::expectedTps)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private Stream<Incident> open() {
    return view.verdicts().open().stream();
  }

  private static String word(IncidentKind kind) {
    return kind.toString().replace('_', ' ');
  }
}
