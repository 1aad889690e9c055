package tokentail.ingest.journal;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One line of {@code journalctl -o json}.
 *
 * @param unit the unit that wrote it, or that its service manager wrote about; null if another
 *     program wrote about the unit
 * @param json the line with its end; null if it is past the limit
 */
@SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
record Entry(Cursor cursor, @Nullable String unit, byte @Nullable [] json) {
  /** Asking for these alone leaves out large fields, such as a core dump. */
  static final String FIELDS =
      "MESSAGE,SYSLOG_IDENTIFIER,SYSLOG_PID,_COMM,_PID,_HOSTNAME,_LINE_BREAK,_STREAM_ID,CONTAINER_PARTIAL_MESSAGE,_SYSTEMD_UNIT,UNIT,"
          + "_SYSTEMD_USER_UNIT,USER_UNIT,COREDUMP_UNIT,COREDUMP_USER_UNIT,_TRANSPORT";

  private static final JsonFactory JSON = new JsonFactory();
  private static final Pattern CURSOR = Pattern.compile("\"__CURSOR\" ?: ?\"([^\"]+)\"");

  static Entry of(byte[] json, boolean user) throws IOException {
    Map<String, String> fields = new HashMap<>();
    try (JsonParser parser = JSON.createParser(json)) {
      parser.nextToken();
      for (String name; (name = parser.nextFieldName()) != null; parser.skipChildren()) {
        if (parser.nextToken() == JsonToken.VALUE_STRING && !name.equals("MESSAGE")) {
          fields.put(name, parser.getText());
        }
      }
    } catch (JacksonException e) {
      // Jackson's message may quote the log.
      throw new IOException("it printed something other than JSON", e);
    }
    return new Entry(cursor(fields.get("__CURSOR")), unit(fields, user), json);
  }

  /** The fields come in any order, but only the message is long: the cursor is near one end. */
  static Entry tooLong(String ends) throws IOException {
    Matcher cursor = CURSOR.matcher(ends);
    return new Entry(cursor(cursor.find() ? cursor.group(1) : null), null, null);
  }

  private static Cursor cursor(@Nullable String text) throws IOException {
    if (text == null) {
      throw new IOException("it printed an entry with no cursor");
    }
    return new Cursor(text);
  }

  private static @Nullable String unit(Map<String, String> fields, boolean user) {
    if (fields.containsKey("COREDUMP_UNIT") || fields.containsKey("COREDUMP_USER_UNIT")) {
      return null;
    }
    if ("kernel".equals(fields.get("_TRANSPORT"))) {
      return JournalSpec.KERNEL;
    }
    String about = fields.get(user ? "USER_UNIT" : "UNIT");
    return about != null && (user || "1".equals(fields.get("_PID")))
        ? about
        : fields.get(user ? "_SYSTEMD_USER_UNIT" : "_SYSTEMD_UNIT");
  }

  int bytes() {
    return json == null ? 0 : json.length;
  }
}
