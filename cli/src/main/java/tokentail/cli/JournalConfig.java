package tokentail.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tokentail.ingest.journal.JournalSpec;
import tokentail.ingest.tail.find.ServerTemplate;

/** A source's {@code journal}: a unit, a list of units, or a map that also says which journal. */
final class JournalConfig {
  private static final Set<String> KEYS =
      Set.of("unit", "units", "directory", "file", "files", "namespace", "user");

  private JournalConfig() {}

  static JournalSpec read(ConfigFile config, JsonNode source, SourceDescription description) {
    ServerTemplate template = description.template(List.of(JournalSpec.CAPTURE));
    JsonNode journal = source.path("journal");
    if (!journal.isObject()) {
      return new JournalSpec(
          config.texts(source, "journal"), null, List.of(), null, false, template);
    }
    config.checkKeys(journal, KEYS, " in a journal");
    if (journal.hasNonNull("user") && !journal.get("user").isBoolean()) {
      throw config.wrong(
          "a journal's user is true or false: for a user's units, run tokentail as that user with \"user: true\"");
    }
    return new JournalSpec(
        texts(config, journal, "unit", "units"),
        config.text(journal, "directory"),
        texts(config, journal, "file", "files"),
        config.text(journal, "namespace"),
        journal.path("user").asBoolean(),
        template);
  }

  private static List<String> texts(ConfigFile config, JsonNode journal, String... keys) {
    return Stream.of(keys).flatMap(key -> config.texts(journal, key).stream()).toList();
  }
}
