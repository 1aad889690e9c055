package tokentail.exporter.replay;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.SnappyInputStream;
import org.xerial.snappy.SnappyOutputStream;
import tokentail.events.TempFiles;
import tokentail.exporter.replay.DiskSorter.Entry;

/** Entries in a compressed temporary file. All are added, and then they are read once. */
final class SpillFile implements Iterator<Entry>, AutoCloseable {
  private final FileChannel file;

  /** Those of an entry's key and value, which follow them. */
  private final ByteBuffer lengths = ByteBuffer.allocate(2 * Integer.BYTES);

  private @Nullable OutputStream out;
  private @Nullable InputStream in;
  private long unread;

  SpillFile() {
    try {
      file = TempFiles.open();
      out = new SnappyOutputStream(Channels.newOutputStream(file));
    } catch (IOException e) {
      throw TempFiles.failure(e);
    }
  }

  void add(Entry entry) {
    OutputStream stream = requireNonNull(out);
    try {
      stream.write(lengths.clear().putInt(entry.key().length).putInt(entry.value().length).array());
      stream.write(entry.key());
      stream.write(entry.value());
      unread++;
    } catch (IOException e) {
      throw TempFiles.failure(e);
    }
  }

  @Override
  public boolean hasNext() {
    return unread > 0;
  }

  @Override
  public Entry next() {
    if (unread-- <= 0) {
      throw new NoSuchElementException();
    }
    try {
      if (in == null) {
        requireNonNull(out).flush();
        out = null;
        in = new SnappyInputStream(Channels.newInputStream(file.position(0)));
      }
      read(in, lengths.array());
      return new Entry(
          read(in, new byte[lengths.getInt(0)]), read(in, new byte[lengths.getInt(Integer.BYTES)]));
    } catch (IOException e) {
      throw TempFiles.failure(e);
    }
  }

  private static byte[] read(InputStream in, byte[] bytes) throws IOException {
    if (in.readNBytes(bytes, 0, bytes.length) < bytes.length) {
      throw new IOException("it ends too soon");
    }
    return bytes;
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw TempFiles.failure(e);
    }
  }
}
