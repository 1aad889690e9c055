package tokentail.cli.config;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.journal.JournalSpec;
import tokentail.ingest.source.SourceConfig;

/** A source's {@code journal}, in its long form. */
record JournalEntry(
    @Nullable List<String> unit,
    @Nullable List<String> units,
    @Nullable String directory,
    @Nullable List<String> file,
    @Nullable List<String> files,
    @Nullable String namespace,
    boolean user) {
  /** Also reads the short forms: a unit, or a list of units. */
  static JournalSpec read(JsonNode journal, SourceConfig config) {
    if (!journal.isObject()) {
      return new JournalSpec(
          Binder.texts(journal, "journal"), null, List.of(), null, false, config);
    }
    JournalEntry entry =
        Binder.bind(
            journal,
            JournalEntry.class,
            " in a journal",
            Map.of(
                "user",
                "a journal's user is true or false: for a user's units, run tokentail as that user with \"user: true\""));
    return new JournalSpec(
        Binder.both(entry.unit, entry.units),
        entry.directory,
        Binder.both(entry.file, entry.files),
        entry.namespace,
        entry.user,
        config);
  }
}
