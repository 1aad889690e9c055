package tokentail.ingest.parse.own;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.text.Line;

/** Reads {@code level=info msg="request done" ttft=120ms}, passing over words that are no pair. */
record Logfmt(Set<String> keys) implements Notation {
  @Override
  public @Nullable Found find(Line whole) {
    Line line = whole.part(whole.at(), whole.end());
    Map<String, String> values = new HashMap<>();
    boolean open = false;
    while (!line.isEmpty()) {
      int start = line.at();
      if (!line.skipWord(".-/@") || !line.skip('=')) {
        skipValue(line);
        line.skipSpaces();
        continue;
      }
      int from = line.at();
      boolean quoted = skipValue(line);
      String key = Notation.text(line, start, from - 1);
      if (keys.contains(key)) {
        open = !quoted && line.isEmpty();
        values.putIfAbsent(key, value(line, from, quoted));
      }
      line.skipSpaces();
    }
    return values.isEmpty() ? null : new Found(values::get, open);
  }

  /** Says whether it was in quotes. An unclosed quote takes the rest, which may be a prompt. */
  private static boolean skipValue(Line line) {
    if (line.peek() == '"') {
      boolean closed = line.skipQuoted();
      line.moveTo(closed ? line.at() : line.end());
      return closed;
    }
    while (!line.isEmpty() && line.peek() != ' ' && line.peek() != '\t') {
      line.moveTo(line.at() + 1);
    }
    return false;
  }

  private static String value(Line line, int from, boolean quoted) {
    int to = Math.min(line.at(), from + LONGEST_TEXT);
    if (quoted) {
      return Notation.text(line, from + 1, to - 1).replace("\\\"", "\"").replace("\\\\", "\\");
    }
    String text = Notation.text(line, from, to);
    return text.startsWith("\"")
        ? ""
        : text.endsWith(",") ? text.substring(0, text.length() - 1) : text;
  }
}
