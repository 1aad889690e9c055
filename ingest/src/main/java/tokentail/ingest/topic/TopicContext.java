package tokentail.ingest.topic;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Topics;
import tokentail.ingest.parse.ParserSettings;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.Reporter;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.source.SteadyClock;

/** What every part of one topic's reading needs. */
record TopicContext(TopicSpec spec, SourceContext shared, Clients events, Topics topics) {
  boolean follows() {
    return shared.follows();
  }

  ReadSettings settings() {
    return shared.settings();
  }

  Reporter report() {
    return shared.report();
  }

  SteadyClock clock() {
    return shared.clock();
  }

  ParserSettings parserSettings(String server) {
    return spec.config().parserSettings(shared.host(), server, Map.of());
  }

  Clients source() {
    return requireNonNullElse(spec.cluster(), events);
  }
}
