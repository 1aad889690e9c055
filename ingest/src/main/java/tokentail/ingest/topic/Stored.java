package tokentail.ingest.topic;

import tokentail.ingest.source.Format;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Set;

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
   * @param node empty if the lines name none
   * @param busy whether it had work in hand, so that silence would make it look stalled
   * @param heardAtMillis the time of a recent line, which need not be the last
   * @param parser a checkpoint's state
   */
  record Server(String node, boolean busy, long heardAtMillis, JsonNode parser) {}

  private Stored() {}

  static String name(int partition, String server) {
    return partition + "/" + server;
  }

  static boolean isOf(Set<String> partitions, String name) {
    int slash = name.indexOf('/');
    return partitions.contains(slash < 0 ? name : name.substring(0, slash));
  }
}
