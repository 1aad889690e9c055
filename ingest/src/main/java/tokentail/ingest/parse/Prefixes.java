package tokentail.ingest.parse;

import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tokentail.ingest.parse.engine.EngineOutput;
import tokentail.ingest.parse.engine.Servers;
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

  private static final Pattern ACTOR = Pattern.compile("(?:(.*) )?pid=(\\d+)(?:, ip=(.+))?");
  private static final Names NAMES = new Names(UnaryOperator.identity());
  private static final Names ACTORS = new Names(Prefixes::actorName);

  private final EngineOutput out;
  private String server = "";

  /**
   * Whether a stamp ended in a bar, so that the next words before bars are columns and not names.
   */
  private boolean inColumns;

  final Syslog syslog;

  /** Told the name of each prefix that is found. */
  private final Consumer<String> found;

  Prefixes(EngineOutput out, Consumer<String> found) {
    this.found = found;
    syslog = new Syslog(out, found);
    this.out = out;
  }

  /** Moves the line to its message, and returns the server that a prefix names, or "". */
  String strip(Line line) {
    server = "";
    inColumns = false;
    for (int i = 0; i < MOST_STACKED; i++) {
      int start = line.at();
      if (!skipOne(line)) {
        line.moveTo(start);
        break;
      }
    }
    return server;
  }

  private boolean skipOne(Line line) {
    int start = line.at();
    int first = line.peek();
    if (first == '[') {
      return line.peek(1) == 'p' ? kubectl(line) : line.peek(5) != '-' && syslog.sinceBoot(line);
    }
    if (first == '(') {
      return ray(line);
    }
    if (first == '<') {
      return syslog.priority(line);
    }
    if (Bytes.isDigit(first) || first == ' ') {
      if (stamp(line)) {
        return true;
      }
      line.moveTo(start);
      if (syslog.unixStamp(line)) {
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
    if (syslog.traditional(line)) {
      return true;
    }
    line.moveTo(start);
    if (syslog.fullStamp(line)) {
      return true;
    }
    line.moveTo(start);
    return !inColumns && compose(line);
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
    if (!line.skip("stdout F ") && !line.skip("stderr F ") && !syslog.hostAndUnit(line, true)) {
      line.moveTo(start);
    }
    return true;
  }

  /**
   * {@code 2025-04-02 11:00:05.400 - }, as Docker Desktop, {@code ts} and process managers write.
   * It names no zone, so a stamp within the line is as good, and one with a zone is better.
   */
  private boolean localStamp(Line line, long millis) {
    inColumns = line.startsWith(" | ");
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
    boolean named = line.skip('(') && !Servers.isProcessName(line);
    int pid = named ? line.indexOf("pid=", LONGEST) : -1;
    // The name may hold brackets of its own, as in MapWorker(MapBatches(ChatActor)).
    int end = pid < 0 ? -1 : line.part(pid, line.end()).indexOf(")", LONGEST);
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
  static boolean gap(Line line) {
    return line.skip(' ') || line.isEmpty() || line.peek() == '\r';
  }

  /** False if a bracket in it closes the prefix, so that the rest is a message. */
  private static boolean isOneName(String name) {
    int depth = 0;
    for (int i = 0; i < name.length() && depth >= 0; i++) {
      depth += name.charAt(i) == '(' ? 1 : name.charAt(i) == ')' ? -1 : 0;
    }
    return depth == 0;
  }

  private static String actorName(String prefix) {
    Matcher actor = ACTOR.matcher(prefix);
    if (!actor.matches() || (actor.group(1) != null && !isOneName(actor.group(1)))) {
      return "";
    }
    String name = actor.group(1) == null ? "ray" : actor.group(1);
    return name + (actor.group(3) == null ? "" : "/" + actor.group(3)) + "/" + actor.group(2);
  }
}
