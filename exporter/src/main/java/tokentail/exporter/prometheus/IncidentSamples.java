package tokentail.exporter.prometheus;

import tokentail.exporter.detect.Incident;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.detect.Verdicts;
import tokentail.exporter.fleet.ServerView;
import tokentail.exporter.labels.Labels;

/** The series of a detector's verdicts. */
final class IncidentSamples {
  private static final IncidentKind[] KINDS = IncidentKind.values();

  private IncidentSamples() {}

  static void write(Metric metric, ServerView server, SampleSink sink) {
    Verdicts verdicts = server.verdicts();
    String name = metric.text();
    switch (metric) {
      case INCIDENT_ACTIVE ->
          verdicts.open().forEach(open -> sink.sample(name, labels(server, open), 1));
      case INCIDENT_INFO ->
          verdicts.open().forEach(open -> sink.sample(name, withSummary(server, open), 1));
      case INCIDENT_START ->
          verdicts
              .open()
              .forEach(
                  open ->
                      sink.sample(
                          name,
                          labels(server, open),
                          open.finding().onset().timeMillis() / 1000.0));
      case RECENT_CRASH -> {
        if (verdicts.recentCrash() != null) {
          sink.sample(name, withSummary(server, verdicts.recentCrash()), 1);
        }
      }
      case INCIDENTS -> {
        // Every kind is there from the start, so that the first incident shows as an increase.
        for (int i = 0; server.state() != null && i < KINDS.length; i++) {
          String kind = KINDS[i].toString();
          sink.sample(
              name,
              own(server).with("kind", kind),
              (double) verdicts.counts().getOrDefault(kind, 0L));
        }
      }
      case EXPECTED_SPEED, SPEED_RATIO -> {
        for (Verdicts.Speed speed : verdicts.speeds()) {
          Double value =
              metric == Metric.SPEED_RATIO ? Double.valueOf(speed.ratio()) : speed.expectedTps();
          if (value != null) {
            sink.sample(name, server.labels().with("worker", speed.worker()), value);
          }
        }
      }
      default -> throw new IllegalArgumentException(name + " is not a verdict");
    }
  }

  private static Labels withSummary(ServerView server, Incident incident) {
    return labels(server, incident).with("summary", incident.finding().summary());
  }

  private static Labels labels(ServerView server, Incident incident) {
    return own(server)
        .with("worker", incident.worker())
        .with("kind", incident.kind().toString())
        .with("reason", incident.reason());
  }

  /** A source may have labels of its own called {@code kind} or {@code summary}. */
  private static Labels own(ServerView server) {
    return server.labels().makingRoomFor("kind").makingRoomFor("summary");
  }
}
