package tokentail.ingest.journal;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import tokentail.ingest.source.Format;

/**
 * What is stored for one {@link JournalSpec}.
 *
 * @param place which journal it is, so that a changed list of units can take over from the old one
 * @param cursor of the last entry that was read
 * @param vacuumed whether that entry is known to be gone, so that this is counted only once
 * @param foundMillis when the journal was first read. Earlier entries are history
 */
record JournalPosition(
    String place, String cursor, boolean vacuumed, long foundMillis, Map<String, Unit> units) {
  static final Format<JournalPosition> FORMAT = Format.of("journal", JournalPosition.class);

  /**
   * Where one unit is.
   *
   * @param cursor of the unit's last entry
   * @param offset how many bytes of JSON its entries have come to
   * @param state its parser's
   * @param takenOver whether entries up to its cursor may come again, because it was read under
   *     another list of units
   */
  record Unit(String cursor, long offset, JsonNode state, boolean takenOver) {}
}
