package tokentail.ingest.parse;

import tokentail.ingest.parse.text.Line;

/** Removes what a terminal or a page would not show: colours, progress bars, invisible marks. */
final class TerminalMarkup {
  private static final int ESCAPE = 0x1b;
  private static final int LONGEST_DESCRIPTION = 100;
  private static final int LONGEST_BAR = 1000;

  private TerminalMarkup() {}

  /** The line without escape sequences and byte-order marks, and with ordinary spaces. */
  static Line clean(Line line) {
    int start = line.at();
    while (!line.isEmpty() && !isMarkup(line)) {
      line.moveTo(line.at() + 1);
    }
    boolean clean = line.isEmpty();
    line.moveTo(start);
    if (clean) {
      return line;
    }
    byte[] text = new byte[line.end() - start];
    int size = 0;
    while (!line.isEmpty()) {
      int b = line.peek();
      int length = 1;
      if (!isMarkup(line)) {
        text[size++] = (byte) b;
      } else if (b == ESCAPE) {
        length = escapeLength(line);
      } else if (b == 0xC2) {
        text[size++] = ' ';
        length = 2;
      } else {
        length = Line.BYTE_ORDER_MARK.length();
      }
      line.moveTo(line.at() + length);
    }
    return new Line(text, 0, size, line.mayBeCut());
  }

  /** Skips a tqdm bar. It ends with no line break, so the next message is glued to it. */
  static boolean skipProgressBar(Line line) {
    int percent = line.indexOf("%", LONGEST_DESCRIPTION);
    if (percent < 0) {
      return false;
    }
    Line description = line.part(line.at(), percent);
    Line bar = line.part(percent, Math.min(line.end(), percent + LONGEST_BAR));
    if ((bar.skip("%|") || bar.skip("% Completed |"))
        && !description.contains("'")
        && !description.contains("\"")
        && bar.skipPast("]")) {
      line.moveTo(bar.at());
      line.skipSpaces();
      return !line.isEmpty();
    }
    return false;
  }

  private static boolean isMarkup(Line line) {
    int b = line.peek();
    return b == ESCAPE
        || (b == 0xC2 && line.peek(1) == 0xA0)
        || (b == 0xEF && line.part(line.at(), line.end()).skipByteOrderMark());
  }

  private static int escapeLength(Line line) {
    if (line.peek(1) != '[') {
      return 1;
    }
    int length = 2;
    while (line.peek(length) >= '0' && line.peek(length) <= '?') {
      length++;
    }
    return line.peek(length) >= '@' ? length + 1 : length;
  }
}
