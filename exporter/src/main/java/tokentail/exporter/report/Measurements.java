package tokentail.exporter.report;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.TempFiles;

/**
 * Every value of many series, for exact percentiles. Values wait in a temporary file, and one
 * series at a time is read back.
 */
final class Measurements implements AutoCloseable {
  private static final int CHUNK = 256;

  private @Nullable FileChannel file;

  /** One figure of one server's requests. */
  final class Series {
    private float[] latest = {};
    private int latestCount;
    private final List<Long> chunks = new ArrayList<>(0);

    void add(double value) {
      if (latestCount == CHUNK) {
        chunks.add(store(latest));
        latestCount = 0;
      } else if (latestCount == latest.length) {
        latest = Arrays.copyOf(latest, Math.max(4, 2 * latestCount));
      }
      latest[latestCount++] = (float) value;
    }

    float[] sorted() {
      float[] all = Arrays.copyOf(latest, latestCount + chunks.size() * CHUNK);
      for (int i = 0; i < chunks.size(); i++) {
        load(chunks.get(i)).asFloatBuffer().get(all, latestCount + i * CHUNK, CHUNK);
      }
      Arrays.sort(all);
      return all;
    }
  }

  private long store(float[] values) {
    ByteBuffer bytes = ByteBuffer.allocate(CHUNK * Float.BYTES);
    bytes.asFloatBuffer().put(values);
    try {
      if (file == null) {
        file = TempFiles.open();
      }
      long position = file.position();
      while (bytes.hasRemaining()) {
        file.write(bytes);
      }
      return position;
    } catch (IOException e) {
      throw TempFiles.failure(e);
    }
  }

  private ByteBuffer load(long position) {
    ByteBuffer bytes = ByteBuffer.allocate(CHUNK * Float.BYTES);
    try {
      requireNonNull(file).read(bytes, position);
      return bytes.flip();
    } catch (IOException e) {
      throw TempFiles.failure(e);
    }
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw TempFiles.failure(e);
    }
  }
}
