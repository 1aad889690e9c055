package tokentail.ingest.topic;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.Iterator;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.commons.io.input.UnsynchronizedBufferedInputStream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.DefaultRecord;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.ByteUtils;
import org.apache.kafka.common.utils.internals.CloseableIterator;

/**
 * Keeps a consumer from expanding a record that is too large for the heap. Such a record is passed
 * over as a stream, and the consumer returns an empty stand-in with its offset.
 *
 * <p>Kafka's consumer allocates whatever size a compressed record declares, and has neither a
 * setting nor a hook for that. So this reaches into its private fields. {@code TopicLimitsTest}
 * fails if a new version of the client moves them.
 */
@SuppressWarnings("JavaLangClash") // Kafka's own name for a record.
final class LargeRecords {
  private static final int MOST_BYTES = 16 << 20;
  private static final String MARK = "tokentail.too_large";

  private LargeRecords() {}

  static boolean isStandIn(ConsumerRecord<?, ?> record) {
    return record.value() == null && record.headers().lastHeader(MARK) != null;
  }

  /** Call it before the consumer's first poll. */
  static void guard(Consumer<?, ?> consumer) {
    Object buffer = get(get(get(consumer, "delegate"), "fetcher"), "fetchBuffer");
    set(
        buffer,
        "completedFetches",
        new ConcurrentLinkedQueue<Object>() {
          @Override
          public boolean add(Object fetch) {
            if (!(get(fetch, "batches") instanceof Batches)) {
              set(fetch, "batches", new Batches((Iterator<?>) get(fetch, "batches")));
            }
            return super.add(fetch);
          }

          @Override
          public boolean addAll(Collection<?> fetches) {
            fetches.forEach(this::add);
            return !fetches.isEmpty();
          }
        });
  }

  /** The batches of one fetch, of which the compressed ones give {@link Records}. */
  private record Batches(Iterator<?> fetched) implements Iterator<Object> {
    @Override
    public boolean hasNext() {
      return fetched.hasNext();
    }

    @Override
    public Object next() {
      Object next = fetched.next();
      if (!(next instanceof DefaultRecordBatch batch) || !batch.isCompressed()) {
        return next;
      }
      return Proxy.newProxyInstance(
          RecordBatch.class.getClassLoader(),
          new Class<?>[] {RecordBatch.class},
          (proxy, method, args) -> {
            try {
              return method.getName().equals("streamingIterator")
                  ? new Records(batch, (BufferSupplier) args[0])
                  : method.invoke(batch, args);
            } catch (InvocationTargetException e) {
              throw requireNonNull(e.getCause());
            }
          });
    }
  }

  private static final class Records implements CloseableIterator<Record> {
    private final DefaultRecordBatch batch;
    private final InputStream in;
    private int left;

    Records(DefaultRecordBatch batch, BufferSupplier buffers) throws IOException {
      this.batch = batch;
      in =
          new UnsynchronizedBufferedInputStream.Builder()
              .setInputStream(batch.recordInputStream(buffers))
              .get();
      left = batch.countOrNull();
    }

    @Override
    public boolean hasNext() {
      return left > 0;
    }

    @Override
    public Record next() {
      left--;
      Long appendTime =
          batch.timestampType() == TimestampType.LOG_APPEND_TIME ? batch.maxTimestamp() : null;
      try {
        in.mark(Long.BYTES);
        int size = ByteUtils.readVarint(in);
        in.reset();
        if (size <= MOST_BYTES) {
          return DefaultRecord.readFrom(
              in,
              batch.baseOffset(),
              batch.baseTimestamp(),
              batch.baseSequence(),
              appendTime,
              MOST_BYTES);
        }
        long offset =
            DefaultRecord.readPartiallyFrom(
                    in,
                    batch.baseOffset(),
                    batch.baseTimestamp(),
                    batch.baseSequence(),
                    appendTime,
                    size)
                .offset();
        Header[] marked = {new RecordHeader(MARK, null)};
        SimpleRecord standIn =
            new SimpleRecord(RecordBatch.NO_TIMESTAMP, (byte[]) null, null, marked);
        return MemoryRecords.withRecords(offset, Compression.NONE, standIn)
            .records()
            .iterator()
            .next();
      } catch (IOException e) {
        throw new KafkaException("a batch cannot be decompressed", e);
      }
    }

    @Override
    public void close() {
      Utils.closeQuietly(in, "a batch");
    }
  }

  private static Object get(Object owner, String name) {
    try {
      return FieldUtils.readField(owner, name, true);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Kafka's consumer has changed", e);
    }
  }

  private static void set(Object owner, String name, Object value) {
    try {
      FieldUtils.writeField(owner, name, value, true);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Kafka's consumer has changed", e);
    }
  }
}
