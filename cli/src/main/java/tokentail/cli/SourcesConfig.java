package tokentail.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.TypeConversionException;
import tokentail.events.Failure;
import tokentail.ingest.journal.JournalSource;
import tokentail.ingest.journal.JournalSpec;
import tokentail.ingest.source.LogSource;
import tokentail.ingest.tail.PathPattern;
import tokentail.ingest.tail.SourceSpec;
import tokentail.ingest.tail.TailSettings;

/** The config file's {@code sources}, sorted by kind. */
final class SourcesConfig {
  /** The key that makes a source one of a kind, and the keys that only that kind has. */
  private enum Kind {
    FILES("paths", "path", "exclude", "probe"),
    JOURNAL("journal"),
    TOPIC("kafka-topic", "bootstrap-servers", "kafka-config");

    private final String key;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> keys;

    Kind(String... keys) {
      key = keys[0];
      this.keys = List.of(keys);
    }

    boolean isOf(JsonNode source) {
      return source.has(key) || (this == FILES && source.has("path"));
    }
  }

  private static final Set<String> KEYS =
      Stream.concat(
              SourceDescription.KEYS.stream(),
              Stream.of(Kind.values()).flatMap(kind -> kind.keys.stream()))
          .collect(Collectors.toSet());

  final List<SourceSpec> files = new ArrayList<>();
  final List<JournalSpec> journals = new ArrayList<>();

  /** The keys of the kinds other than files that are used, such as "journal". */
  final Set<String> otherKinds = new TreeSet<>();

  private final TopicsConfig topics;
  private final ConfigFile config;

  SourcesConfig(
      ConfigFile config, JsonNode sources, ZoneId zone, List<PathPattern> alwaysExcluded) {
    this.config = config;
    topics = new TopicsConfig(config);
    if (!sources.isMissingNode() && !sources.isNull() && !sources.isArray()) {
      throw config.wrong("sources must be a list: start each source with \"- paths:\"");
    }
    for (JsonNode source : sources) {
      Kind kind = kindOf(source);
      SourceDescription description = new SourceDescription(config, source, zone);
      try {
        switch (kind) {
          case FILES -> files.add(files(source, description, alwaysExcluded));
          case JOURNAL -> journals.add(JournalConfig.read(config, source, description));

          case TOPIC -> topics.add(source, description);
        }
      } catch (IllegalArgumentException | TypeConversionException e) {
        throw config.wrong(String.valueOf(e.getMessage()));
      }
      if (kind != Kind.FILES) {
        otherKinds.add(kind.key);
      }
    }
  }

  /** One source for each kind other than files that is used. */
  List<LogSource> others(TailSettings settings, Kafka kafka, MeterRegistry meters, Clock clock) {
    List<LogSource> others = new ArrayList<>();
    if (!journals.isEmpty()) {
      others.add(new JournalSource(journals, settings, meters, clock));
    }

    others.addAll(topics.sources(settings, kafka, meters, clock));
    return others;
  }

  private Kind kindOf(JsonNode source) {
    config.checkKeys(source, KEYS, " in a source");
    List<Kind> kinds = Stream.of(Kind.values()).filter(kind -> kind.isOf(source)).toList();
    if (kinds.isEmpty()) {
      throw noPaths();
    }
    Kind kind = kinds.get(0);
    if (kinds.size() > 1) {
      throw config.wrong(
          "a source has both " + kind.key + " and " + kinds.get(1).key + ": make it two sources");
    }
    for (Map.Entry<String, JsonNode> entry : source.properties()) {
      String key = entry.getKey();
      if (!kind.keys.contains(key) && !SourceDescription.KEYS.contains(key)) {
        throw config.wrong(key + " does not go with " + kind.key + ": take it out of that source");
      }
    }
    return kind;
  }

  private SourceSpec files(
      JsonNode source, SourceDescription description, List<PathPattern> alwaysExcluded) {
    List<PathPattern> paths = patterns(source, "paths", "path").toList();
    if (paths.isEmpty()) {
      throw noPaths();
    }
    return description.files(
        paths, Stream.concat(patterns(source, "exclude"), alwaysExcluded.stream()).toList());
  }

  private Stream<PathPattern> patterns(JsonNode source, String... keys) {
    return Stream.of(keys).flatMap(key -> config.texts(source, key).stream()).map(PathPattern::new);
  }

  private Failure noPaths() {
    return config.wrong(
        "a source has no paths: give it \"paths: [FILE, FOLDER or GLOB]\", \"journal: UNIT\" or \"kafka-topic: NAME\"");
  }
}
