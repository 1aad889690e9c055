package tokentail.ingest.topic;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.TreeSet;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import tokentail.ingest.source.Lease;

/** What the feeder hands to the reader, in order. */
sealed interface Feed {
  /**
   * The start of a term.
   *
   * @param count how many partitions the topic has
   * @param cursors those of this agent's partitions
   * @param gaps how many of them had lost records
   */
  record Term(
      Lease lease,
      int count,
      Map<Integer, Stored.Cursor> cursors,
      SortedMap<String, Stored.Server> servers,
      int gaps)
      implements Feed {
    /** The records before a partition's cursor that hold the starts of unfinished lines. */
    NavigableSet<Long> heldOffsets(int partition) {
      NavigableSet<Long> offsets = new TreeSet<>();
      servers
          .subMap(Stored.name(partition, ""), Stored.name(partition, "\uffff"))
          .values()
          .forEach(server -> server.held().forEach(span -> offsets.add(span.fileId())));
      return offsets.headSet(requireNonNull(cursors.get(partition)).offset(), false);
    }
  }

  /** One of the {@linkplain Term#heldOffsets held} records. They come before any others. */
  record Recalled(ConsumerRecord<byte[], byte[]> record) implements Feed {}

  record Records(int partition, List<ConsumerRecord<byte[], byte[]>> records) implements Feed {}

  /** Every record that the partition had at that time has been handed over. */
  record Reached(int partition, long offset, long atMillis) implements Feed {}

  /** The records before this offset expired unread. */
  record Expired(int partition, long offset) implements Feed {}
}
