package tokentail.ingest.journal;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.Span;
import tokentail.ingest.source.StoredFormat;

/**
 * What is stored for one {@link JournalSpec}, or for one machine of it.
 *
 * @param place which journal it is, so that a changed list of units can take over from the old one
 * @param machine whose entries it covers, or null for all
 * @param cursor of the last entry that was read
 * @param vacuumed whether that entry is known to be gone, so that this is counted only once
 * @param foundMillis when the journal was first read. Earlier entries are history
 */
record JournalPosition(
    String place,
    @Nullable String machine,
    String cursor,
    boolean vacuumed,
    long foundMillis,
    Map<String, Unit> units) {
  static final StoredFormat<JournalPosition> FORMAT =
      StoredFormat.of("journal", JournalPosition.class);

  /**
   * Where one unit is.
   *
   * @param cursor of the unit's last entry
   * @param offset how many bytes of JSON its entries have come to
   * @param state its parser's
   * @param takenOver whether entries up to its cursor may come again, because it was read under
   *     another list of units
   * @param held the pieces of its unfinished lines, oldest first; null if there are none
   */
  record Unit(
      String cursor, long offset, JsonNode state, boolean takenOver, @Nullable List<Piece> held) {}

  /** A piece of a line that was split, and the entry from which it can be read again. */
  record Piece(String cursor, Span span) {}
}
