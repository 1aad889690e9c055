package tokentail.events;

import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** Gzip at its fastest level, which the JDK lets only a subclass choose. */
public final class FastGzip extends GZIPOutputStream {
  public FastGzip(OutputStream out) throws IOException {
    super(out, 32 << 10);
    def.setLevel(Deflater.BEST_SPEED);
  }
}
