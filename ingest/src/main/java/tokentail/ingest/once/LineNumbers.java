package tokentail.ingest.once;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.TempFiles;
import tokentail.ingest.compress.Compression;
import tokentail.ingest.parse.text.Bytes;

/**
 * Turns offsets into line numbers. Lines end at a line feed, as for {@code grep -n}. Their lengths
 * are kept in a temporary file, at a byte or two each, and memory has one entry for each 16 KiB of
 * that file.
 */
final class LineNumbers implements AutoCloseable {
  private static final int BLOCK_BYTES = 16 << 10;

  /** Where the lengths of the lines from this one on are stored. */
  private record Block(long line, long position, int length) {}

  private final TempFile lengths = new TempFile();
  private final Map<String, Index> files = new HashMap<>();
  private @Nullable Index newest;

  /** Takes the text of a file that cannot be read again. */
  ObjIntConsumer<byte[]> record(String file) {
    return start(file)::add;
  }

  private Index start(String file) {
    if (newest != null) {
      newest.store();
    }
    newest = new Index();
    files.put(file, newest);
    return newest;
  }

  /** A file that was not recorded is read from disk, once. */
  @Nullable Long lineAt(String file, long offset) {
    Index index = files.get(file);
    if (index == null) {
      index = start(file);
      readFromDisk(file, index);
    }
    return index.lineAt(offset);
  }

  private static void readFromDisk(String file, Index index) {
    try {
      if (Files.isRegularFile(Path.of(file))) {
        try (InputStream input = Files.newInputStream(Path.of(file));
            InputStream text = Compression.textOf(input)) {
          byte[] buffer = new byte[64 << 10];
          for (int length; (length = text.read(buffer)) >= 0; ) {
            index.add(buffer, length);
          }
        }
      }
    } catch (IOException | InvalidPathException e) {
      // The lines before the failure have their numbers, and the reading has reported the rest.
    }
  }

  @Override
  public void close() {
    lengths.close();
  }

  private final class Index {
    private final TreeMap<Long, Block> byOffset = new TreeMap<>();
    private ByteArrayOutputStream pending = new ByteArrayOutputStream(0);
    private long pendingOffset;
    private long pendingLine = 1;
    private long lineStart;
    private long line = 1;
    private long size;

    void add(byte[] bytes, int length) {
      for (int at = 0; (at = Bytes.indexOf(bytes, at, length, '\n')) < length; ) {
        endLine(size + ++at);
      }
      size += length;
    }

    /**
     * A length is written seven bits at a time, lowest first. The top bit says that more follow.
     */
    private void endLine(long next) {
      long length = next - lineStart;
      for (; length >= 0x80; length >>= 7) {
        pending.write((int) (length & 0x7f) | 0x80);
      }
      pending.write((int) length);
      lineStart = next;
      line++;
      if (pending.size() >= BLOCK_BYTES) {
        store();
      }
    }

    void store() {
      if (pending.size() > 0) {
        byOffset.put(pendingOffset, new Block(pendingLine, lengths.size(), pending.size()));
        lengths.append(pending.toByteArray(), pending.size());
        pending = new ByteArrayOutputStream(0);
        pendingOffset = lineStart;
        pendingLine = line;
      }
    }

    @Nullable Long lineAt(long offset) {
      if (offset < 0 || offset > size || size == 0) {
        return null;
      }
      if (offset >= lineStart) {
        return line;
      }
      store();
      Map.Entry<Long, Block> block = requireNonNull(byOffset.floorEntry(offset));
      long end = block.getKey();
      long number = block.getValue().line();
      int shift = 0;
      for (byte part : load(block.getValue())) {
        end += (long) (part & 0x7f) << shift;
        if (end > offset) {
          break;
        }
        shift = part < 0 ? shift + 7 : 0;
        number += part < 0 ? 0 : 1;
      }
      return number;
    }

    private byte[] load(Block block) {
      try (InputStream stored = lengths.read(block.position(), block.length())) {
        return stored.readAllBytes();
      } catch (IOException e) {
        throw TempFiles.failure(e);
      }
    }
  }
}
