package tokentail.ingest.topic;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Topics;
import tokentail.ingest.parse.ParserSettings;
import tokentail.ingest.source.SteadyClock;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.report.Reporter;

/** What every part of one topic's reading needs. */
record TopicContext(
    TopicSpec spec,
    TailSettings settings,
    Clients events,
    Topics topics,
    Reporter report,
    SteadyClock clock) {
  boolean follows() {
    return settings.mode() == TailSettings.Mode.FOLLOW;
  }

  ParserSettings parserSettings(String server) {
    return spec.template().parserSettings(settings.host(), server, Map.of());
  }

  Clients source() {
    return requireNonNullElse(spec.cluster(), events);
  }
}
