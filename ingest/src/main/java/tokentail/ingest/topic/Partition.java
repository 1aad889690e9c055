package tokentail.ingest.topic;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tokentail.ingest.source.Lease;
import tokentail.ingest.source.PositionChange;

/** How far one partition has been read in this term, and its servers. */
final class Partition {
  final int number;
  final String file;
  final long historyEnd;

  /** By node, and then by name. */
  final Map<String, Map<String, ServerLog>> logs = new HashMap<>();

  /** Every record from before this time has been read. It is 0 until that is known of any time. */
  long throughMillis;

  final String route;

  private final String topicId;
  private final String reader;
  private long offset;

  /**
   * It starts true, so that the reader and the end of history are stored even if nothing is read.
   */
  private boolean changed = true;

  Partition(int number, String file, Stored.Cursor cursor, String reader) {
    this.reader = reader;
    route = requireNonNullElse(cursor.route(), reader);
    this.number = number;
    this.file = file;
    historyEnd = cursor.historyEnd();
    topicId = cursor.topicId();
    offset = cursor.offset();
  }

  void moveTo(long next) {
    changed |= next > offset;
    offset = Math.max(offset, next);
  }

  /**
   * Stores the cursor with the next commit, even if it has not moved. The commit then carries the
   * lease, so Kafka refuses its events if another agent has the partition by then.
   */
  void touch() {
    changed = true;
  }

  void addChange(List<PositionChange<?>> changes, Lease lease) {
    if (changed) {
      changed = false;
      var cursor = new Stored.Cursor(topicId, offset, historyEnd, reader, route);
      changes.add(new PositionChange<>(Stored.CURSOR, file, cursor, String.valueOf(number), lease));
    }
  }

  /** The start of a warning that the record at this offset was skipped. */
  String skippedAt(long recordOffset) {
    return file + ": skipped at offset " + recordOffset;
  }
}
