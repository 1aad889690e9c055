package tokentail.ingest.journal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.ingest.parse.LogParser;
import tokentail.ingest.parse.ParserSink;
import tokentail.ingest.parse.ReadTime;
import tokentail.ingest.parse.Skip;
import tokentail.ingest.parse.Span;
import tokentail.ingest.tail.read.Backfill;
import tokentail.ingest.tail.report.LogSummary;

/** One unit's entries on their way through its parser. */
final class UnitLog implements ParserSink {
  private static final long MOST_STATE_BYTES = 1 << 20;

  private final String name;
  private final JournalContext context;
  private final Backfill backfill;
  private final long foundMillis;
  private final LogParser parser;
  private final LogSummary summary = new LogSummary();
  private final Set<Skip> warned = EnumSet.noneOf(Skip.class);

  /** By their offsets, the cursors of the entries that may hold a piece of an unfinished line. */
  private final NavigableMap<Long, String> heldEntries = new TreeMap<>();

  /** The stored pieces that the parser has yet to get back, oldest first. */
  private final List<JournalPosition.Piece> toRecall = new ArrayList<>();

  private Cursor cursor;
  private long offset;
  private JournalPosition.@Nullable Unit saved;
  private long fedAtMillis;
  private boolean still;

  /** Whether entries up to the cursor may come again, since another list of units read them. */
  private boolean takenOver;

  UnitLog(
      JournalSpec spec,
      String unit,
      JournalPosition.@Nullable Unit stored,
      boolean takenOver,
      long foundMillis,
      JournalContext context) {
    this.context = context;
    this.takenOver = takenOver;
    this.foundMillis = foundMillis;
    name = spec.nameOf(unit);
    backfill = context.settings().backfill();
    cursor = new Cursor(stored == null ? "" : stored.cursor());
    offset = stored == null ? 0 : stored.offset();
    if (stored != null && stored.held() != null && !takenOver) {
      toRecall.addAll(stored.held());
    }
    JsonNode state = stored == null ? null : stored.state();
    if (LogParser.knowsAnEngine(state)) {
      summary.knowFormat();
    }
    fedAtMillis = context.elapsedMillis();
    parser = new LogParser(spec.parserSettings(context.settings().host(), unit), this, state);
    parser.open(0, name, offset);
  }

  /** The earliest entry that must be read again before the unit can go on. */
  Optional<Cursor> firstToRecall() {
    return toRecall.stream().findFirst().map(piece -> new Cursor(piece.cursor()));
  }

  /** Takes an entry that was read before, in case the parser had a piece of a line from it. */
  void recall(Cursor at, byte[] json) {
    for (JournalPosition.Piece piece : List.copyOf(toRecall)) {
      if (at.isSameEntry(new Cursor(piece.cursor()))) {
        toRecall.remove(piece);
        heldEntries.put(piece.span().from(), piece.cursor());
        parser.recall(piece.span(), json);
      }
    }
  }

  void feed(Cursor at, byte[] json) {
    if (takenOver && at.compare(cursor) <= 0) {
      takenOver = !at.isSameEntry(cursor);
      saved = null;
      return;
    }
    takenOver = false;
    cursor = at;
    toRecall.clear();
    parser.feedAll(json, 0, json.length, time());
    heldEntries.put(offset, at.toString());
    heldEntries
        .keySet()
        .retainAll(parser.held().stream().map(Span::from).collect(Collectors.toSet()));
    if (parser.stateBytes() > MOST_STATE_BYTES) {
      parser.forgetSome();
    }
    offset += json.length;
    saved = null;
    still = false;
    fedAtMillis = context.elapsedMillis();
  }

  /** Says that the journal has no more for now. Returns whether that changed the position. */
  boolean atEnd() {
    if (still
        || (context.follows() && context.elapsedMillis() - fedAtMillis < LogParser.STILL_MILLIS)) {
      return false;
    }
    parser.still(time());
    still = true;
    saved = null;
    return true;
  }

  private ReadTime time() {
    return new ReadTime(context.clock().wallTime(), cursor.timeMillis(), false);
  }

  JournalPosition.Unit position() {
    if (saved == null) {
      List<JournalPosition.Piece> held = new ArrayList<>();
      parser.held().stream()
          .sorted(Comparator.comparingLong(Span::from))
          .forEach(
              span ->
                  held.add(
                      new JournalPosition.Piece(
                          requireNonNull(heldEntries.get(span.from())), span)));
      held.addAll(toRecall);
      saved =
          new JournalPosition.Unit(
              cursor.toString(),
              offset,
              parser.checkpoint().state(),
              takenOver,
              held.isEmpty() ? null : held);
    }
    return saved;
  }

  String name() {
    return name;
  }

  long lastMillis() {
    return cursor.timeMillis();
  }

  LogSummary summary() {
    return summary;
  }

  @Override
  public void event(Observation event) {
    summary.add(event);
    long now = context.clock().system().wallTime();
    long historyBytes = lastMillis() < foundMillis ? Long.MAX_VALUE : 0;
    boolean stale = backfill.isStale(event, historyBytes, lastMillis(), now);
    context
        .events()
        .accept(
            backfill.covers(event, historyBytes, now)
                ? event.asBackfill()
                : stale ? event.asStale() : event);
  }

  @Override
  public void lines(long read, long recognised) {
    summary.addLines(read, recognised);
    context.reporter().lines(read, recognised);
  }

  @Override
  public void engineKnown() {
    summary.knowFormat();
  }

  @Override
  public void skipped(Skip reason, long offset) {
    summary.addSkipped();
    context.reporter().countSkipped(reason.label());
    if (warned.add(reason)) {
      advice(
          "skipped the entry of "
              + Instant.ofEpochMilli(lastMillis())
              + ": "
              + reason.explanation());
    }
  }

  @Override
  public void advice(String message) {
    context.reporter().warn(name + ": " + message);
  }
}
