package tokentail.exporter.replay;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.xerial.snappy.SnappyInputStream;
import org.xerial.snappy.SnappyOutputStream;
import tokentail.events.Failure;
import tokentail.exporter.replay.DiskSorter.Entry;

/**
 * Entries in a compressed temporary file, written once and read once. On Unix the file has no name
 * from the start, so not even kill -9 leaves it behind.
 */
public final class SpillFile implements Iterator<Entry>, AutoCloseable {
  private final FileChannel file;
  private final DataInputStream in;
  private long unread;

  SpillFile(Iterator<Entry> entries) {
    try {
      file =
          FileChannel.open(
              Files.createTempFile("tokentail-replay", ""), READ, WRITE, DELETE_ON_CLOSE);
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
      throw failure(e);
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
      throw failure(e);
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
      throw failure(e);
    }
  }

  /** The message for any temporary file that cannot be used. */
  public static Failure failure(IOException e) {
    return new Failure(
        "cannot use a temporary file in "
            + System.getProperty("java.io.tmpdir")
            + " ("
            + e.getMessage()
            + "): free some space there, or name another folder with JAVA_OPTS=-Djava.io.tmpdir=DIR",
        e);
  }
}
