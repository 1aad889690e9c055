package tokentail.exporter.replay;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.xerial.snappy.SnappyInputStream;
import org.xerial.snappy.SnappyOutputStream;
import tokentail.events.TempFiles;
import tokentail.exporter.replay.DiskSorter.Entry;

/** Entries in a compressed temporary file, written once and read once. */
public final class SpillFile implements Iterator<Entry>, AutoCloseable {
  private final FileChannel file;
  private final DataInputStream in;
  private long unread;

  SpillFile(Iterator<Entry> entries) {
    try {
      file = TempFiles.open();
      var out =
          new DataOutputStream(
              new BufferedOutputStream(new SnappyOutputStream(Channels.newOutputStream(file))));
      for (; entries.hasNext(); unread++) {
        Entry entry = entries.next();
        out.writeInt(entry.key().length);
        out.write(entry.key());
        out.writeInt(entry.value().length);
        out.write(entry.value());
      }
      out.flush();
      in =
          new DataInputStream(
              new BufferedInputStream(
                  new SnappyInputStream(Channels.newInputStream(file.position(0)))));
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
      return new Entry(readBytes(), readBytes());
    } catch (IOException e) {
      throw TempFiles.failure(e);
    }
  }

  private byte[] readBytes() throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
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
