package tokentail.exporter.consume;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.zip.GZIPInputStream;
import tokentail.events.FastGzip;
import tokentail.exporter.fleet.Fleet;

/**
 * A partition's fleet as it was after every record before {@code offset}.
 *
 * @param partitionCount how many partitions the topic had when this state began
 * @param version of the format that the fleet is in
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Snapshot(
    int partition,
    long offset,
    long savedAtMillis,
    int partitionCount,
    int version,
    byte[] gzipped) {
  /** Compresses as it writes, since the plain JSON of a large fleet would crowd the heap. */
  static byte[] pack(Fleet fleet) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try {
      fleet.save(new FastGzip(packed));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return packed.toByteArray();
  }

  /** The fleet's JSON. */
  InputStream open() throws IOException {
    return new GZIPInputStream(new ByteArrayInputStream(gzipped));
  }
}
