package tokentail.ingest.scrape;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import tokentail.ingest.probe.Connection;

/** Reads an HTTP answer line by line, in bounded memory. */
final class HttpLines {
  private static final int MOST_BYTES = 16 << 20;
  private static final int LONGEST_LINE = 64 << 10;
  private static final int MOST_HEADERS = 100;

  private final InputStream input;
  private final Map<String, String> headers = new HashMap<>();
  private final int status;
  private final ByteArrayOutputStream unfinished = new ByteArrayOutputStream();

  HttpLines(InputStream bytes) throws IOException {
    input = new BufferedInputStream(bytes);
    Matcher first = Connection.STATUS_LINE.matcher(headLine());
    if (!first.lookingAt()) {
      throw new IOException("it is not HTTP");
    }
    status = Integer.parseInt(first.group(1));
    for (String line = headLine();
        line.contains(":") && headers.size() < MOST_HEADERS;
        line = headLine()) {
      String[] parts = line.toLowerCase(Locale.ROOT).split(":", 2);
      headers.put(parts[0], parts[1].strip());
    }
  }

  int status() {
    return status;
  }

  Optional<String> header(String name) {
    return Optional.ofNullable(headers.get(name));
  }

  private String headLine() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = input.read(); next != '\n'; next = input.read()) {
      if (next < 0 || line.length() > LONGEST_LINE) {
        throw new EOFException();
      }
      line.append((char) next);
    }
    return line.toString().strip();
  }

  /**
   * Returns false if the body is past the limit. One that is cut short throws, since its missing
   * counters would look like a restart.
   */
  boolean readBody(Consumer<String> lines) throws IOException {
    boolean chunked = header("transfer-encoding").orElse("").contains("chunked");
    long left =
        chunked
            ? size(headLine(), 16)
            : headers.containsKey("content-length") ? size(headers.get("content-length"), 10) : -1;
    byte[] buffer = new byte[8192];
    for (long total = 0; left != 0; ) {
      int count =
          input.read(buffer, 0, left < 0 ? buffer.length : (int) Math.min(left, buffer.length));
      if (count < 0 && left > 0) {
        throw new EOFException();
      } else if (count < 0) {
        break;
      }
      total += count;
      if (total > MOST_BYTES) {
        return false;
      }
      split(buffer, count, lines);
      left -= count;
      if (chunked && left == 0) {
        headLine();
        left = size(headLine(), 16);
      }
    }
    lines.accept(unfinished.toString(UTF_8));
    return true;
  }

  private static long size(String text, int radix) throws IOException {
    try {
      return Integer.toUnsignedLong(Integer.parseUnsignedInt(text.split(";", 2)[0].strip(), radix));
    } catch (NumberFormatException e) {
      throw new IOException("it has no valid length", e);
    }
  }

  private void split(byte[] buffer, int count, Consumer<String> lines) {
    int from = 0;
    for (int at = 0; at < count; at++) {
      if (buffer[at] == '\n') {
        unfinished.write(buffer, from, at - from);
        lines.accept(unfinished.size() > LONGEST_LINE ? "" : unfinished.toString(UTF_8));
        unfinished.reset();
        from = at + 1;
      }
    }
    if (unfinished.size() <= LONGEST_LINE) {
      unfinished.write(buffer, from, count - from);
    }
  }
}
