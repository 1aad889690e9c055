package tokentail.ingest.parse;

import java.util.function.Consumer;

import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.engine.Output;
import tokentail.ingest.parse.engine.Servers;
import tokentail.ingest.parse.engine.Writer;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime;
import tokentail.ingest.parse.text.LineTime.Trust;
import tokentail.ingest.parse.text.Names;

/** Strips what log collectors and launchers put in front of a line. These can stack. */
final class Prefixes {
  private static final int MOST_STACKED = 6;
  private static final int LONGEST = 200;

  /** In bytes of UTF-8. */
  private static final int LONGEST_MONTH = 24;

  private static final Pattern ACTOR = Pattern.compile("(?:(.*) )?pid=(\\d+)(?:, ip=(.+))?");
  private static final Names NAMES = new Names(UnaryOperator.identity());
  private static final Names ACTORS = new Names(Prefixes::actorName);

  private final Output out;
  private String server = "";
  private @Nullable Writer writer;
  private String node = "";

  /** Told the name of each prefix that is found. */
  private final Consumer<String> found;

  Prefixes(Output out, Consumer<String> found) {
    this.found = found;
    this.out = out;
  }

  /** Moves the line to its message, and returns the server that a prefix names, or "". */
  String strip(Line line) {
    server = "";
    for (int i = 0; i < MOST_STACKED; i++) {
      int start = line.at();
      if (!skipOne(line)) {
        line.moveTo(start);
        break;
      }
    }
    return server;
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

  private boolean skipOne(Line line) {
    int start = line.at();
    int first = line.peek();
    if (first == '[') {
      return line.peek(1) == 'p' ? kubectl(line) : line.peek(5) != '-' && sinceBoot(line);
    }
    if (first == '(') {
      return ray(line);
    }
    if (first == '<') {
      return priority(line);
    }
    if (Bytes.isDigit(first) || first == ' ') {
      if (stamp(line)) {
        return true;
      }
      line.moveTo(start);
      if (unixStamp(line)) {
        return true;
      }
      line.moveTo(start);
      line.skipSpaces();
      // Slurm's task number, or the time since the epoch that starts a Loki export.
      if (line.integer() >= 0 && (line.skip(':') ? gap(line) : loki(line))) {
        return true;
      }
    }
    line.moveTo(start);
    if (syslog(line)) {
      return true;
    }
    line.moveTo(start);
    if (fullStamp(line)) {
      return true;
    }
    line.moveTo(start);
    return compose(line);
  }

  /** A stamp with a zone: {@code docker logs -t}, kubectl, Loki, CRI, or journald's ISO form. */
  private boolean stamp(Line line) {
    LineTime time = out.time();
    long millis = time.dates().read(line);
    if (millis != Dates.NONE && !time.dates().wasZoned()) {
      return localStamp(line, millis);
    }
    if (millis == Dates.NONE || !(gap(line) || line.skip('\t'))) {
      return false;
    }
    time.offer(Trust.WRAPPER, millis);
    found.accept("time stamp");
    int start = line.at();
    if (!line.skip("stdout F ") && !line.skip("stderr F ") && !hostAndUnit(line, true)) {
      line.moveTo(start);
    }
    return true;
  }

  /**
   * {@code 2025-04-02 11:00:05.400 - }, as Docker Desktop, {@code ts} and process managers write.
   * It names no zone, so a stamp within the line is as good, and one with a zone is better.
   */
  private boolean localStamp(Line line, long millis) {
    if (!(line.skip(" - ")
        || line.skip(": ")
        || line.skip(" | ")
        || gap(line)
        || line.skip('\t'))) {
      return false;
    }
    out.time().offer(Trust.LOCAL_WRAPPER, millis);
    found.accept("time stamp");
    return true;
  }

  private boolean loki(Line line) {
    line.integer(); // Nanoseconds have more digits than are read at once.
    return line.skip('\t') && stamp(line);
  }

  /**
   * {@code Mar 19 02:16:10 host python3[22]: }. journalctl writes the month in the user's language.
   */
  private boolean syslog(Line line) {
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
  private boolean hostAndUnit(Line line, boolean needsNumber) {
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
    return Character.isLowerCase(word.charAt(0)) && word.chars().anyMatch(Bytes::isDigit);
  }

  private boolean wrote(String machine, String program, long pid) {
    node = machine.equals("-") ? "" : machine;
    writer = new Writer(program, pid);
    found.accept("syslog");
    return true;
  }

  /** {@code <14>}, before RFC 3164's header or RFC 5424's {@code 1 STAMP host app 22 - - }. */
  private boolean priority(Line line) {
    if (!line.skip('<') || line.integer() < 0 || !line.skip('>')) {
      return false;
    }
    if (!line.skip("1 ")) {
      long millis = out.time().dates().read(line);
      return millis == Dates.NONE
          ? syslog(line)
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
    if (line.peek() == 0xEF && line.peek(1) == 0xBB && line.peek(2) == 0xBF) {
      line.moveTo(line.at() + 3);
    } else if (line.peek() == ' ' && line.peek(1) != ' ') {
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
  private boolean unixStamp(Line line) {
    long millis = line.peek(10) == '.' ? Dates.epoch(line.number()) : Dates.NONE;
    return millis != Dates.NONE
        && line.skip(' ')
        && hostAndUnit(line, true)
        && out.time().offer(Trust.WRAPPER, millis);
  }

  /** {@code Thu 2026-03-19 02:16:10 UTC host unit[22]: }, from {@code -o short-full}. */
  private boolean fullStamp(Line line) {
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
  private boolean sinceBoot(Line line) {
    line.skip('[');
    line.skipSpaces();
    return line.integer() >= 0
        && line.skip('.')
        && line.integer() >= 0
        && line.skip("] ")
        && hostAndUnit(line, true);
  }

  /** {@code llm-1 | }. */
  private boolean compose(Line line) {
    int start = line.at();
    boolean named = Bytes.isWord(line.peek()) && line.skipWord(".-");
    int end = line.at();
    if (named && line.skipSpaces() && line.skip('|') && gap(line)) {
      found.accept("Docker Compose");
      server = NAMES.of(line.bytes(), start, end);
      return true;
    }
    return false;
  }

  /** {@code [pod/NAME/CONTAINER] }. */
  private boolean kubectl(Line line) {
    if (!line.skip("[pod/")) {
      return false;
    }
    int start = line.at();
    if (line.skipWord(".-/") && line.skip(']')) {
      found.accept("kubectl");
      server = NAMES.of(line.bytes(), start, line.at() - 1);
      return gap(line);
    }
    return false;
  }

  /** {@code (SGLangEngine pid=912, ip=192.0.2.21) }. */
  private boolean ray(Line line) {
    int end = line.skip('(') && !Servers.isProcessName(line) ? line.indexOf(")", LONGEST) : -1;
    String actor = end < 0 ? "" : ACTORS.of(line.bytes(), line.at(), end);
    if (actor.isEmpty()) {
      return false;
    }
    found.accept("Ray");
    server = actor;
    line.moveTo(end + 1);
    gap(line);
    Line tail = line.part(Math.max(line.at(), line.end() - 2 * LONGEST), line.end());
    int repeated = line.endsWith("]") || line.endsWith(")") ? tail.lastIndexOf(" [repeated ") : -1;
    if (repeated >= 0 && tail.contains("x across cluster]")) {
      line.endAt(repeated);
      line.trimEnd();
      out.advise(
          "Ray folds similar lines into one, so counters will be too low: set RAY_DEDUP_LOGS=0");
    }
    return true;
  }

  /** Skips one space only, since the indentation of a traceback matters. */
  private static boolean gap(Line line) {
    return line.skip(' ') || line.isEmpty() || line.peek() == '\r';
  }

  private static String actorName(String prefix) {
    Matcher actor = ACTOR.matcher(prefix);
    if (!actor.matches()) {
      return "";
    }
    String name = actor.group(1) == null ? "ray" : actor.group(1);
    return name + (actor.group(3) == null ? "" : "/" + actor.group(3)) + "/" + actor.group(2);
  }
}
