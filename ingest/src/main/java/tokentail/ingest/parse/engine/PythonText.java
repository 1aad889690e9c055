package tokentail.ingest.parse.engine;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Line;

/**
 * Finds things in Python's printed form of an object. It is not a valid literal, as long values are
 * shortened, so this only follows quotes and brackets: enough never to look inside a prompt.
 */
final class PythonText {
  private PythonText() {}

  /** Moves past the text where it stands outside quotes, this many brackets deeper than here. */
  static boolean seek(Line line, int wantedDepth, String text) {
    int depth = 0;
    while (!line.isEmpty() && depth >= 0) {
      if (depth == wantedDepth && line.skip(text)) {
        return true;
      }
      depth += step(line);
    }
    return false;
  }

  /**
   * Reads a dict from just after its brace: the schema's keys with plain values, and the {@code
   * type} of a nested dict as its value. A nested {@code status_code} counts as the outer dict's
   * own. Null if the dict is not closed.
   */
  static @Nullable Map<String, String> members(Line line, Schema schema) {
    Map<String, String> members = new HashMap<>();
    while (!line.skip('}')) {
      line.skipSpaces();
      String key = plainValue(line);
      if (!line.skip(": ")) {
        return null;
      }
      int start = line.at();
      for (int depth = 0; depth > 0 || (line.peek() != '}' && !line.skip(',')); ) {
        if (line.isEmpty()) {
          return null;
        }
        depth += step(line);
      }
      Line text = line.part(start, line.at());
      if (text.peek() == '{') {
        readStatus(line.part(start, line.at()), members);
      }
      String value = text.peek() != '{' || seek(text, 1, "'type': ") ? plainValue(text) : null;
      if (key != null && value != null && !value.equals("None") && schema.has(key)) {
        members.put(key, value);
      }
    }
    return members;
  }

  /** It is a number, or like {@code <HTTPStatus.BAD_REQUEST: 400>}. */
  private static void readStatus(Line dict, Map<String, String> members) {
    if (seek(dict, 1, "'status_code': ") && (dict.peek() != '<' || dict.skipPast(": "))) {
      members.put("status_code", Long.toString(dict.integer()));
    }
  }

  private static @Nullable String plainValue(Line line) {
    int start = line.at();
    if (line.peek() == '\'' || line.peek() == '"') {
      return line.skipQuoted() ? line.text(start + 1, line.at() - 1) : null;
    }
    return line.skipWord(".+-") ? line.text(start, line.at()) : null;
  }

  /** Moves over a byte or a whole string, and returns by how much the depth changed. */
  private static int step(Line line) {
    int b = line.peek();
    if (b != '\'' && b != '"') {
      line.moveTo(line.at() + 1);
    } else if (!line.skipQuoted()) {
      line.moveTo(line.end());
    }
    return switch (b) {
      case '(', '[', '{' -> 1;
      case ')', ']', '}' -> -1;
      default -> 0;
    };
  }
}
