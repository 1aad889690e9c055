package tokentail.ingest.topic;

import java.util.Set;
import tokentail.ingest.source.Format;

/** What is stored of a topic. Each value's name starts with the number of its partition. */
final class Stored {
  static final Format<Cursor> CURSOR = Format.of("cursor", Cursor.class);
  static final Format<Server> SERVER = Format.of("server", Server.class);

  /**
   * @param topicId tells a topic from an earlier one of its name
   * @param offset the next record to read
   * @param historyEnd where the partition ended when it was first seen
   */
  record Cursor(String topicId, long offset, long historyEnd) {}

  /**
   * @param node its label {@code node}, or empty
   * @param busy whether it had work in hand, so that silence would make it look stalled
   * @param heardAtMillis the time of a recent line, which need not be the last
   * @param offset that line's record
   * @param parser a checkpoint's state as JSON text, which takes a fraction of a tree's memory
   */
  record Server(String node, boolean busy, long heardAtMillis, long offset, String parser) {}

  private Stored() {}

  static String name(int partition, String serverKey) {
    return partition + "/" + serverKey;
  }

  static boolean isOf(Set<String> partitions, String name) {
    int slash = name.indexOf('/');
    return partitions.contains(slash < 0 ? name : name.substring(0, slash));
  }
}
