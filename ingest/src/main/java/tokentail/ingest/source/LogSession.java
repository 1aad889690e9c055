package tokentail.ingest.source;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.ingest.parse.Envelope;
import tokentail.ingest.parse.LogParser;
import tokentail.ingest.parse.ParserSettings;
import tokentail.ingest.parse.ParserSink;
import tokentail.ingest.parse.ReadTime;
import tokentail.ingest.parse.Skip;
import tokentail.ingest.parse.Span;

/**
 * Takes one log from bytes to events, for every kind of source. It drives the parser, keeps the
 * parser's memory within the budget, marks old events, and counts and warns. The source gives it
 * bytes, and a {@link LogCursor} that says where they are from.
 */
public final class LogSession implements ParserSink {
  /** After this long with no new bytes, an unfinished line is taken to be all that will come. */
  private static final long STILL_MILLIS = 5_000;

  /** A server that crashed less than this before its agent first started still pages. */
  private static final long STALE_MILLIS = Duration.ofHours(1).toMillis();

  private final SourceContext context;
  private final LogCursor cursor;
  private final Consumer<Observation> events;
  private final LogParser parser;
  private LogSummary summary;
  private boolean still;
  private boolean forgot;

  /**
   * Starts afresh, or from the state of a checkpoint.
   *
   * @param summary where the log's lines are counted. Logs that share one also share their warnings
   */
  public LogSession(
      SourceContext context,
      ParserSettings settings,
      @Nullable JsonNode state,
      LogCursor cursor,
      LogSummary summary,
      Consumer<Observation> events) {
    this.context = context;
    this.cursor = cursor;
    this.summary = summary;
    this.events = events;
    parser = new LogParser(settings, this, state);
  }

  /**
   * For checkpoints, and for giving back the pieces of unfinished lines. Bytes go through the
   * session.
   */
  public LogParser parser() {
    return parser;
  }

  public LogSummary summary() {
    return summary;
  }

  /** Counts the following lines apart from the earlier ones. */
  public void newSummary() {
    summary = new LogSummary();
  }

  /** Says that the next bytes come from this offset of the cursor's file. */
  public void open(long fileId, long offset) {
    parser.open(fileId, cursor.file(), offset);
  }

  /** As {@link LogParser#feed}. With {@code catchingUp}, the bytes are part of a backlog. */
  public int feed(byte[] bytes, int from, int to, boolean catchingUp) {
    still &= from == to;
    return parser.feed(bytes, from, to, time(catchingUp));
  }

  public void feedAll(byte[] bytes, int length, boolean catchingUp) {
    still = false;
    parser.feedAll(bytes, 0, length, time(catchingUp));
  }

  /** Reads one line of a record, which lacks its line end. */
  public void read(byte[] record, Span line) {
    still = false;
    parser.read(record, line, time(false));
  }

  public void read(Envelope envelope, Span origin) {
    still = false;
    parser.read(envelope, origin, time(false));
  }

  /** Whether so long a time with no new bytes calls for {@link #settle}. */
  public static boolean isQuiet(long millis) {
    return millis >= STILL_MILLIS;
  }

  /** Lets the parser finish what it has waited to see more of. */
  public void settle() {
    still = true;
    parser.still(time(false));
  }

  /** Whether no bytes have come since {@link #settle}. */
  public boolean isStill() {
    return still;
  }

  public void endOfFile() {
    parser.endOfFile(time(true));
  }

  public void endOfInput() {
    parser.endOfInput(time(true));
  }

  /** Says that the log was deleted for good, which stops its servers. */
  public void stopServers() {
    parser.gone(time(false));
  }

  private ReadTime time(boolean catchingUp) {
    return new ReadTime(context.clock().wallTime(), cursor.modifiedMillis(), catchingUp);
  }

  /** Counts the parser's memory against the budget. Call it at the end of the log's turn. */
  public void weigh() {
    context.memory().weigh(this);
  }

  /** Takes the log out of the budget. */
  public void release() {
    context.memory().remove(this);
  }

  /** Makes the parser forget its oldest servers or request ids, and counts that. */
  public void forgetSome() {
    parser.forgetSome();
    forgot = true;
    context.report().countSkipped("state_forgotten");
  }

  /** Whether the parser has forgotten something since the last call, which changes its position. */
  public boolean takeForgot() {
    boolean was = forgot;
    forgot = false;
    return was;
  }

  Reporter report() {
    return context.report();
  }

  @Override
  public void event(Observation event) {
    summary.add(event);
    if (explains()) {
      findings().event(event);
    }
    events.accept(event.origin() == Origin.LOG ? marked(event) : event);
  }

  /**
   * Live export ignores a backfilled event. It counts a stale one, but opens no incident for it.
   */
  private Observation marked(Observation event) {
    ReadSettings settings = context.settings();
    if (settings.mode() == ReadSettings.Mode.ONCE) {
      return event.asBackfill();
    }
    if (!settings.follows() || !cursor.isHistory(event.offset())) {
      return event;
    }
    // Stamps and modification times follow the system's clock through its steps.
    long now = context.clock().system().wallTime();
    Duration older = settings.backfillOlder();
    if (older != null && event.timeMillis() < now - older.toMillis()) {
      return event.asBackfill();
    }
    return now - cursor.lastWriteMillis() > STALE_MILLIS ? event.asStale() : event;
  }

  @Override
  public void lines(long read, long recognised) {
    summary.addLines(read, recognised);
    report().lines(read, recognised);
    if (explains()) {
      findings().lines(read, recognised);
    }
  }

  @Override
  public void engineKnown(@Nullable String engine) {
    summary.knowEngine(engine);
  }

  @Override
  public void skipped(Skip reason, long offset) {
    report().skipped(reason, summary, () -> cursor.skippedAt(offset));
    if (explains()) {
      findings().skipped(reason, offset);
    }
  }

  @Override
  public void advice(String message) {
    if (explains()) {
      findings().advice(message);
    } else if (summary.isNews(message)) {
      report().warn(cursor.name() + ": " + message);
    }
  }

  @Override
  public boolean explains() {
    return report().explains();
  }

  @Override
  public void wrapper(String name) {
    if (explains()) {
      findings().wrapper(name);
    }
  }

  @Override
  public void nearMiss(String reason, long offset) {
    if (explains()) {
      findings().nearMiss(reason, offset);
    }
  }

  @Override
  public void server(String name, String node, String engine) {
    if (explains()) {
      findings().server(name, node, engine);
    }
  }

  private Findings findings() {
    return requireNonNull(report().findings(cursor.file()));
  }
}
