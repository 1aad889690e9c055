package tokentail.exporter.http;

import java.io.IOException;
import java.io.Writer;

/**
 * A buffer with no lock. simpleclient writes label values a character at a time, and the JDK's
 * buffer locks for each.
 */
final class CharBufferedWriter extends Writer {
  private final Writer out;
  private final char[] buffer = new char[16 << 10];
  private int size;

  CharBufferedWriter(Writer out) {
    this.out = out;
  }

  @Override
  public void write(int character) throws IOException {
    if (size == buffer.length) {
      drain();
    }
    buffer[size++] = (char) character;
  }

  @Override
  public void write(String text, int from, int length) throws IOException {
    if (length > buffer.length - size) {
      drain();
      out.write(text, from, length);
    } else {
      text.getChars(from, from + length, buffer, size);
      size += length;
    }
  }

  @Override
  public void write(char[] text, int from, int length) throws IOException {
    drain();
    out.write(text, from, length);
  }

  private void drain() throws IOException {
    out.write(buffer, 0, size);
    size = 0;
  }

  @Override
  public void flush() throws IOException {
    drain();
    out.flush();
  }

  @Override
  public void close() throws IOException {
    drain();
    out.close();
  }
}
