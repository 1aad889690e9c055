package tokentail.ingest.topic;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The feeds that wait for the reader, bounded by their size. One that is larger waits alone. */
final class Inbox {
  private static final int MOST_BYTES = 4 << 20;
  private static final int OVERHEAD_BYTES = 200;

  private record Entry(Feed feed, int bytes) {}

  private final BlockingQueue<Entry> queue = new LinkedBlockingQueue<>();
  private final Semaphore room = new Semaphore(MOST_BYTES);

  boolean offer(Feed feed, long waitMillis) throws InterruptedException {
    long size = feed instanceof Feed.Term ? MOST_BYTES : OVERHEAD_BYTES;
    if (feed instanceof Feed.Records fetched) {
      for (ConsumerRecord<byte[], byte[]> record : fetched.records()) {
        size += OVERHEAD_BYTES + record.serializedKeySize() + record.serializedValueSize();
      }
    }
    if (feed instanceof Feed.Recalled recalled) {
      size += recalled.record().serializedValueSize();
    }
    int bytes = (int) Math.min(size, MOST_BYTES);
    return room.tryAcquire(bytes, waitMillis, TimeUnit.MILLISECONDS)
        && queue.add(new Entry(feed, bytes));
  }

  @Nullable Feed take(long waitMillis) {
    try {
      Entry entry = queue.poll(waitMillis, TimeUnit.MILLISECONDS);
      if (entry == null) {
        return null;
      }
      room.release(entry.bytes());
      return entry.feed();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return null;
    }
  }
}
