package tokentail.ingest.topic;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.Span;
import tokentail.ingest.source.StoredFormat;

/** What is stored of a topic. Each value's name starts with the number of its partition. */
final class Stored {
  static final StoredFormat<Cursor> CURSOR = StoredFormat.of("cursor", Cursor.class);
  static final StoredFormat<Server> SERVER = StoredFormat.of("server", Server.class);

  /**
   * @param topicId tells a topic from an earlier one of its name
   * @param offset the next record to read
   * @param historyEnd where the partition ended when it was first seen
   * @param reader the host that read it last; null if none has, or if 0.2.0 did
   * @param route its {@linkplain tokentail.ingest.source.SharedPartition#route route}; null if
   *     0.2.0 stored it, which sent events to the reader's own partition
   */
  record Cursor(
      String topicId,
      long offset,
      long historyEnd,
      @Nullable String reader,
      @Nullable String route) {
    /** The same partition, to be read from another place. */
    Cursor at(String topicId, long offset, long historyEnd) {
      return new Cursor(topicId, offset, historyEnd, reader, route);
    }
  }

  /**
   * @param node its label {@code node}, or empty
   * @param busy whether it had work in hand, so that silence would make it look stalled
   * @param heardAtMillis the time of a recent line, which need not be the last
   * @param offset that line's record
   * @param parser a checkpoint's state as JSON text, which takes a fraction of a tree's memory
   * @param held where the pieces of its unfinished lines can be read again
   */
  record Server(
      String node,
      boolean busy,
      long heardAtMillis,
      long offset,
      String parser,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Span> held) {
    Server(
        String node,
        boolean busy,
        long heardAtMillis,
        long offset,
        String parser,
        @Nullable List<Span> held) {
      this.node = node;
      this.busy = busy;
      this.heardAtMillis = heardAtMillis;
      this.offset = offset;
      this.parser = parser;
      this.held = held == null ? List.of() : held;
    }
  }

  private Stored() {}

  static String name(int partition, String serverKey) {
    return partition + "/" + serverKey;
  }

  static boolean isOf(Set<String> partitions, String name) {
    int slash = name.indexOf('/');
    return partitions.contains(slash < 0 ? name : name.substring(0, slash));
  }
}
