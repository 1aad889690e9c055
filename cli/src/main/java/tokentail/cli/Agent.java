package tokentail.cli;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tokentail.ingest.CommitInterval;
import tokentail.ingest.Ingester;
import tokentail.ingest.source.CompositeSource;
import tokentail.ingest.source.LogSource;
import tokentail.ingest.tail.FileSource;
import tokentail.ingest.tail.TailSettings;

/**
 * What an agent is to read: files, and the config file's other kinds of source; and how often it
 * commits.
 */
record Agent(TailSettings settings, Optional<SourcesConfig> configured, CommitInterval interval) {
  Ingester ingester(Kafka kafka, MeterRegistry meters) {
    List<LogSource> parts = new ArrayList<>();
    if (settings.sources().stream().anyMatch(source -> !source.paths().isEmpty())) {
      parts.add(new FileSource(settings, meters, Clock.SYSTEM));
    }
    configured.ifPresent(
        sources -> parts.addAll(sources.others(settings, kafka, meters, Clock.SYSTEM)));
    return new Ingester(
        CompositeSource.of(parts),
        settings.host(),
        settings.mode() == TailSettings.Mode.FOLLOW,
        interval,
        kafka.cluster(),
        kafka.topics(),
        meters,
        Clock.SYSTEM);
  }
}
