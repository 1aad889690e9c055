package tokentail.ingest.parse;

import static tokentail.ingest.parse.Prefixes.gap;

import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.engine.EngineOutput;
import tokentail.ingest.parse.engine.Writer;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime.Trust;
import tokentail.ingest.parse.text.Months;
import tokentail.ingest.parse.text.Names;

/** Skips the headers of syslog and of journalctl's text, which name a machine and a program. */
final class Syslog {
  private static final int LONGEST = 256;

  /** In bytes of UTF-8. */
  private static final int LONGEST_MONTH = 24;

  private static final Names NAMES = new Names(UnaryOperator.identity());

  private final EngineOutput out;
  private final Consumer<String> found;
  private @Nullable Writer writer;
  private String node = "";

  Syslog(EngineOutput out, Consumer<String> found) {
    this.out = out;
    this.found = found;
  }

  /** The program that a syslog prefix has named since {@link #forgetWriter}. */
  @Nullable Writer writer() {
    return writer;
  }

  /** The machine that a syslog prefix has named since {@link #forgetWriter}, or "". */
  String node() {
    return node;
  }

  void forgetWriter() {
    node = "";
    writer = null;
  }

  /**
   * {@code Mar 19 02:16:10 host python3[22]: }. journalctl writes the month in the user's language.
   */
  boolean traditional(Line line) {
    int start = line.at();
    int colon = line.indexOf(":", LONGEST_MONTH + " 19 02".length());
    int monthEnd = colon - " 19 02".length();
    if (monthEnd <= start
        || line.peek(monthEnd - start) != ' '
        || line.peek(colon - start - 3) != ' ') {
      return false;
    }
    line.moveTo(monthEnd);
    line.skipSpaces();
    long day = line.integer();
    long timeOfDay = line.skip(' ') ? Dates.timeOfDay(line) : Dates.NONE;
    if (day < 1 || timeOfDay == Dates.NONE || !line.skip(' ')) {
      return false;
    }
    String name = NAMES.of(line.bytes(), start, monthEnd).strip();
    int month = Months.of(name);
    if (name.contains(" ") || !hostAndUnit(line, month == Months.UNKNOWN)) {
      return false;
    }
    if (month != Months.UNKNOWN) {
      out.time().offerWithoutYear(month, day, timeOfDay);
    }
    return true;
  }

  /** Skips {@code host python3[22]: }. Without the number, a message could start the same way. */
  boolean hostAndUnit(Line line, boolean needsNumber) {
    int host = line.at();
    int start = line.skipWord(".-") && line.skip(' ') ? line.at() : -1;
    if (start < 0 || !line.skipWord(".-/@")) {
      return false;
    }
    int end = line.at();
    long pid = line.skip('[') ? line.integer() : -1;
    boolean numbered = pid >= 0 && line.skip(']');
    if (!line.skip(':') || !gap(line)) {
      return false;
    }
    String machine = NAMES.of(line.bytes(), host, start - 1);
    String program = NAMES.of(line.bytes(), start, end);
    if (!numbered && needsNumber && !program.equals("kernel") && !isMachine(machine)) {
      return false;
    }
    return wrote(machine, program, pid);
  }

  /** Whether a word is like {@code gpu-1}, and so neither a level nor a message's first word. */
  private static boolean isMachine(String word) {
    return !Character.isUpperCase(word.charAt(0))
        && word.chars().anyMatch(Character::isLowerCase)
        && word.chars().anyMatch(Bytes::isDigit);
  }

  private boolean wrote(String machine, String program, long pid) {
    node = machine.equals("-") ? "" : machine;
    writer = new Writer(program, pid);
    found.accept("syslog");
    return true;
  }

  /** {@code <14>}, before RFC 3164's header or RFC 5424's {@code 1 STAMP host app 22 - - }. */
  boolean priority(Line line) {
    if (!line.skip('<') || line.integer() < 0 || !line.skip('>')) {
      return false;
    }
    if (!line.skip("1 ")) {
      long millis = out.time().dates().read(line);
      return millis == Dates.NONE
          ? traditional(line)
          : gap(line) && hostAndUnit(line, false) && out.time().offer(Trust.WRAPPER, millis);
    }
    long millis = out.time().dates().read(line);
    if ((millis == Dates.NONE && !line.skip('-')) || !line.skip(' ')) {
      return false;
    }
    String[] header = new String[4];
    for (int i = 0; i < header.length; i++) {
      int end = line.indexOf(" ", LONGEST);
      if (end < 0) {
        return false;
      }
      header[i] = NAMES.of(line.bytes(), line.at(), end);
      line.moveTo(end + 1);
    }
    if (!line.skip('-') && !skipStructuredData(line)) {
      return false;
    }
    gap(line);
    if (!line.skipByteOrderMark() && line.peek() == ' ' && line.peek(1) != ' ') {
      gap(line); // rsyslog keeps the space that followed the tag.
    }
    out.time().offer(Trust.WRAPPER, millis);
    return wrote(header[0], header[1], Line.of(header[2]).integer());
  }

  private static boolean skipStructuredData(Line line) {
    int start = line.at();
    while (line.skip('[')) {
      while (!line.skip(']')) {
        if (line.isEmpty() || (line.peek() == '"' && !line.skipQuoted())) {
          return false;
        }
        if (line.peek() != ']' && !line.isEmpty()) {
          line.moveTo(line.at() + 1);
        }
      }
    }
    return line.at() > start;
  }

  /** {@code 1773886570.512345 host python3[22]: }, from {@code journalctl -o short-unix}. */
  boolean unixStamp(Line line) {
    long millis = line.peek(10) == '.' ? Dates.epoch(line.number()) : Dates.NONE;
    return millis != Dates.NONE
        && line.skip(' ')
        && hostAndUnit(line, true)
        && out.time().offer(Trust.WRAPPER, millis);
  }

  /** {@code Thu 2026-03-19 02:16:10 UTC host unit[22]: }, from {@code -o short-full}. */
  boolean fullStamp(Line line) {
    if (line.peek(3) != ' ' || line.peek(8) != '-' || !line.skipWord("") || !line.skip(' ')) {
      return false;
    }
    long millis = out.time().dates().read(line);
    boolean zoned = out.time().dates().wasZoned();
    if (millis == Dates.NONE || !line.skip(' ') || !(zoned || (line.skipWord("+-") && gap(line)))) {
      return false;
    }
    return hostAndUnit(line, true)
        && out.time().offer(zoned ? Trust.WRAPPER : Trust.LOCAL_WRAPPER, millis);
  }

  /** {@code [ 812.512345] host python3[22]: }, from {@code -o short-monotonic}. */
  boolean sinceBoot(Line line) {
    line.skip('[');
    line.skipSpaces();
    return line.integer() >= 0
        && line.skip('.')
        && line.integer() >= 0
        && line.skip("] ")
        && hostAndUnit(line, true);
  }
}
