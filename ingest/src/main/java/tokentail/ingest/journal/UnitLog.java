package tokentail.ingest.journal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.LogParser;
import tokentail.ingest.parse.Span;
import tokentail.ingest.source.LogCursor;
import tokentail.ingest.source.LogSession;
import tokentail.ingest.source.LogSummary;

/** One unit's entries on their way through its parser. */
final class UnitLog implements LogCursor {
  /** The states of all units are stored in one record. */
  private static final long MOST_STATE_BYTES = 1 << 20;

  private final String name;
  private final JournalContext context;

  private final long foundMillis;
  private final LogSession session;
  private final LogParser parser;
  private final LogSummary summary = new LogSummary();

  /** By their offsets, the cursors of the entries that may hold a piece of an unfinished line. */
  private final NavigableMap<Long, String> heldEntries = new TreeMap<>();

  /** The stored pieces that the parser has yet to get back, oldest first. */
  private final List<JournalPosition.Piece> toRecall = new ArrayList<>();

  private Cursor cursor;
  private long offset;
  private JournalPosition.@Nullable Unit saved;
  private long fedAtMillis;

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
    session =
        new LogSession(
            context.source(),
            spec.parserSettings(context.source().host(), unit),
            state,
            this,
            summary,
            context.events());
    parser = session.parser();
    session.open(0, offset);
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
    session.feedAll(json, json.length, false);
    heldEntries.put(offset, at.toString());
    heldEntries
        .keySet()
        .retainAll(parser.held().stream().map(Span::from).collect(Collectors.toSet()));
    if (parser.stateBytes() > MOST_STATE_BYTES) {
      session.forgetSome();
    }
    session.weigh();
    offset += json.length;
    saved = null;

    fedAtMillis = context.elapsedMillis();
  }

  /** Says that the journal has no more for now. Returns whether that changed the position. */
  boolean atEnd() {
    if (session.isStill()
        || (context.follows() && !LogSession.isQuiet(context.elapsedMillis() - fedAtMillis))) {
      return false;
    }
    session.settle();
    saved = null;
    return true;
  }

  /** Gives out what it still holds, and frees its memory. */
  void forget() {
    atEnd();
    session.release();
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

  @Override
  public String file() {
    return name;
  }

  @Override
  public long modifiedMillis() {
    return cursor.timeMillis();
  }

  LogSummary summary() {
    return summary;
  }

  @Override
  public boolean isHistory(long unused) {
    return modifiedMillis() < foundMillis;
  }

  @Override
  public String skippedAt(long unused) {
    return name + ": skipped the entry of " + Instant.ofEpochMilli(modifiedMillis());
  }
}
