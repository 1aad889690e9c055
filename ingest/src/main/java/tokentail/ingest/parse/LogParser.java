package tokentail.ingest.parse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.engine.Verdict;
import tokentail.ingest.parse.stored.StoredState;
import tokentail.ingest.parse.text.LineTime;

/**
 * Turns the bytes of one log into events, across its rotations. Not thread-safe.
 *
 * <p>However the bytes are cut into pieces, and wherever a new parser resumes from a {@link
 * #checkpoint}, the events are the same, but for estimated times and time-outs.
 */
public final class LogParser {

  private static final byte[] NEWLINE = {'\n'};

  private final RecordReader records;
  private final Framer framer;
  private final ParserSettings settings;
  private boolean looksAhead;
  private LookAhead.@Nullable Text text;

  /** Whether the bytes before those in hand were part of a backlog. */
  private boolean wasCatchingUp;

  /** Starts afresh, or from the state of a checkpoint, leaving out what it cannot read of that. */
  public LogParser(ParserSettings settings, ParserSink sink, @Nullable JsonNode savedState) {
    JsonNode state = StoredState.upgrade(savedState, sink::advice);
    this.settings = settings;
    records = new RecordReader(settings, sink, state);
    framer = new Framer(records, state);
  }

  /**
   * Gives back a container fragment that waited for the end of its line when the checkpoint was
   * taken. Call it for each of {@link Checkpoint#held}, in order, before the first {@link #open}.
   */
  public void recall(Span span, byte[] bytes) {
    records.recall(span, bytes);
  }

  /**
   * Says that the next bytes come from this file at this offset. A new file at offset 0 is a
   * rotation or a rewrite. At the offset that was next anyway, only the name changes.
   */
  public void open(long fileId, String path, long offset) {
    records.out.file(path);
    wasCatchingUp = false;
    framer.open(fileId, offset);
  }

  /**
   * Reads a piece of the file, and neither keeps nor changes the array.
   *
   * @return how many bytes were read: all, unless the parser is now {@link #backlogged}
   */
  public int feed(byte[] bytes, int from, int to, ReadTime time) {
    records.out.reading(time);
    if (backlogged()) {
      records.results.giveBatch();
    }
    LookAhead.Text file = text;
    if (file != null && time.catchingUp() && !wasCatchingUp) {
      records.out.measureWith(offset -> LookAhead.span(file, offset, settings));
    }
    wasCatchingUp = time.catchingUp();
    // A log that has given events and no stamp is one that has none, such as llama.cpp's.
    records.out.lookAhead(
        !looksAhead || records.servers.gaveEvents()
            ? null
            : () -> records.firstStamp(bytes, from, to, time));
    int consumed = framer.feed(bytes, from, to);
    records.out.lookAhead(null);
    records.reportCounts();
    return consumed;
  }

  /** As {@link #feed}, but goes on until the whole piece is read and its events are given. */
  public void feedAll(byte[] bytes, int from, int to, ReadTime time) {
    int at = from;
    while (at < to || backlogged()) {
      at += feed(bytes, at, to, time);
    }
  }

  /** Reads one line, without its end, of something that is no file, such as a topic's record. */
  public void read(byte[] bytes, Span origin, ReadTime time) {
    records.comesFrom(origin);
    feedAll(bytes, (int) origin.from(), (int) origin.to(), time);
    feedAll(NEWLINE, 0, 1, time);
    records.comesFrom(null);
  }

  /**
   * Reads one of {@link Envelopes#open}'s, from a topic's record. Use it in place of {@link #feed}
   * where each server has a parser of its own, so that the JSON is scanned only once.
   */
  public void read(Envelope envelope, Span origin, ReadTime time) {
    records.out.reading(time);
    records.out.begin(origin.fileId());
    records.envelopes.span(origin.fileId(), origin);
    records.count(records.envelopes.read(List.of(envelope)));
    records.reportCounts();
  }

  /**
   * From now on, events before a log's first stamp take that stamp as their estimate, if it is in
   * the same piece. Otherwise they take the file's modification time, which may be hours later.
   */
  public void lookAheadForStamps() {
    looksAhead = true;
  }

  /** From now on, a log that has only uptimes is dated back from its file's modification time. */
  public void lookAheadIn(LookAhead.Text openFile) {
    text = openFile;
  }

  LineTime time() {
    return records.out.time();
  }

  /** Whether a document has more events. Each {@link #feed}, even of nothing, gives a batch. */
  public boolean backlogged() {
    return records.results.backlogged();
  }

  /**
   * Says that the file has stopped growing for now. A last line with no end is read if it is a
   * whole record, and a crash waits no longer for its reason.
   */
  public void still(ReadTime time) {
    records.out.reading(time);
    framer.settle();
    records.out.begin(framer.position());
    records.tables.still();
    records.servers.settleCrashes();
    records.reportCounts();
  }

  /** Whether the file ends in the middle of a line or a JSON object. */
  public boolean midRecord() {
    return framer.midRecord();
  }

  /** Says that this file will get no more bytes. What is known of its servers carries over. */
  public void endOfFile(ReadTime time) {
    records.out.reading(time);
    records.results.giveAll();
    framer.endOfFile();
    finishTables();
    records.reportCounts();
  }

  /** As {@link #still}, but reports a cut-off record. A later run can still complete it. */
  public void endOfInput(ReadTime time) {
    records.out.reading(time);
    records.results.giveAll();
    Verdict last = framer.settle();
    List<Span> held = records.container.held();
    if (last == Verdict.MALFORMED) {
      records.dropped(framer.endsInWholeJson() ? Skip.MALFORMED : Skip.CUT_OFF, framer.resumeAt());
    } else if (framer.midRecord()) {
      records.count(last);
    }
    if (last != Verdict.MALFORMED && !held.isEmpty()) {
      if (records.container.holdsJson()) {
        records.out.advise(
            "the last Docker record's `log` does not end in a newline, so it waits for the rest of its line");
      } else {
        records.skipped(Skip.CUT_OFF, held.get(0).from());
      }
    }
    finishTables();
    records.servers.settleCrashes();
    records.reportCounts();
  }

  private void finishTables() {
    records.out.begin(framer.position());
    records.tables.finish();
    if (records.tables.inCell()) {
      records.out.advise(
          "a quote in the table is never closed, so the rows from there on are not read");
    }
  }

  /** Says that the log was deleted for good, which stops the servers that wrote it. */
  public void gone(ReadTime time) {
    long now = time.observedAtMillis();
    records.out.reading(new ReadTime(now, now, false));
    records.out.begin(framer.position());
    records.servers.stopAll();
  }

  /** Whether the log has given results, and no events of a server. */
  public boolean holdsResults() {
    return records.results.sawResults() && !records.servers.gaveEvents();
  }

  /** The offset from which a new parser would have to read, as in a {@link #checkpoint}. */
  public long resumeAt() {
    return framer.resumeAt();
  }

  /** The memory that {@link #release} would free. */
  public long recordBytes() {
    return framer.memoryBytes()
        + records.container.memoryBytes()
        + records.envelopes.split.memoryBytes();
  }

  /**
   * Drops every unfinished record. To go on, {@link #recall} the fragments that it returns, and
   * feed from {@link #resumeAt}.
   */
  public List<Span> release() {
    framer.release();
    List<Span> held = records.container.release();
    held.addAll(records.envelopes.split.release());
    return held;
  }

  /** About how much memory calls of {@link #forgetSome} can free. */
  public long stateBytes() {
    return records.servers.stateBytes();
  }

  /** Forgets the longer silent half of the prefixes, or with only one left, its request ids. */
  public void forgetSome() {
    records.servers.forgetSome();
  }

  /** The pieces of split lines that wait for their ends, as in a {@link #checkpoint}. */
  public List<Span> held() {
    return records.held();
  }

  public Checkpoint checkpoint() {
    ObjectNode state = records.save();
    framer.save(state);
    StoredState.putVersion(state);
    return new Checkpoint(framer.resumeAt(), state, records.held());
  }

  /** Whether a checkpoint's state is of a log whose lines have shown their engine. */
  public static boolean knowsAnEngine(@Nullable JsonNode state) {
    return state != null && !state.path("servers").isEmpty();
  }
}
