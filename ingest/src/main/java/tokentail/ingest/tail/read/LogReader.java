package tokentail.ingest.tail.read;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import tokentail.events.PathStatus.Problem;
import tokentail.ingest.parse.Checkpoint;
import tokentail.ingest.parse.LogParser;
import tokentail.ingest.parse.Span;
import tokentail.ingest.parse.stored.StoredState;
import tokentail.ingest.source.LogSession;
import tokentail.ingest.tail.identify.ArchiveContent;
import tokentail.ingest.tail.identify.Content;
import tokentail.ingest.tail.identify.DisplacedException;
import tokentail.ingest.tail.identify.Generations;
import tokentail.ingest.tail.identify.TrackedGeneration;

/** Feeds a log's generations to its parser, one after another. */
public final class LogReader {
  /** How long a rotated file that ends inside a record is given to finish it. */
  private static final long FINISH_MILLIS = 2_000;

  /** A stored fragment that is longer than any line can be is damaged. */
  private static final long LONGEST_FRAGMENT = 16 << 20;

  /** How often a file that gives no events is sampled for binary data. */
  private static final int TURNS_BETWEEN_SAMPLES = 4;

  /**
   * Where an earlier run left off.
   *
   * @param current the id of the generation that the parser was in, or -1
   * @param fragments where the pieces of unfinished container lines can be read again
   */
  public record Resume(long current, List<Span> fragments) {}

  private final ReadContext context;
  private final Generations generations;
  private final FileCursor cursor;
  private final LogSession session;
  private final LogParser parser;
  private final BufferReader buffers;
  private @Nullable TrackedGeneration current;
  private @Nullable Path parserPath;

  /**
   * Whether the parser lacks the start of a record, which has to be read again before it goes on.
   */
  private boolean parked;

  /** The container fragments that it lacks. */
  private List<Span> parkedFragments = List.of();

  private long turnsWithoutEvents;

  /** Call it once the generations are bound to their files. */
  public LogReader(
      ReadContext context,
      Generations generations,
      FileCursor cursor,
      LogSession session,
      @Nullable Resume saved) {
    this.context = context;
    this.generations = generations;
    this.cursor = cursor;
    this.session = session;
    buffers = new BufferReader(context, this::feed);
    parser = session.parser();
    parser.lookAheadForStamps();
    parser.lookAheadIn(cursor);
    if (saved != null) {
      parkedFragments = saved.fragments();
      parked = !parkedFragments.isEmpty();
      current = generation(saved.current());
      tellPath();
    }
  }

  private @Nullable TrackedGeneration generation(long id) {
    return generations.all().stream()
        .filter(generation -> generation.id == id)
        .findFirst()
        .orElse(null);
  }

  /** Positions store no text, so the start of an unfinished line is read again from its file. */
  private void recall(Span span) throws DisplacedException {
    if (span.from() < 0 || span.to() < span.from() || span.to() - span.from() > LONGEST_FRAGMENT) {
      session.advice(StoredState.UNREADABLE);
      return;
    }
    TrackedGeneration origin = generation(span.fileId());
    byte[] bytes = new byte[(int) (span.to() - span.from())];
    if (origin != null && !origin.isMissing()) {
      try {
        if (generations.readAgain(origin, span.from(), bytes) == bytes.length) {
          parser.recall(span, bytes);
          return;
        }
      } catch (DisplacedException e) {
        throw e;
      } catch (IOException e) {
        context.report().unreadable(origin.path(), e);
      }
    }
    lostStart(bytes.length);
  }

  private void lostStart(long bytes) {
    context
        .report()
        .lost(cursor.live(), bytes, "lost the file that held the start of an unfinished line");
  }

  long recordBytes() {
    return parser.recordBytes();
  }

  long recordStart() {
    return parser.resumeAt();
  }

  public LogSession session() {
    return session;
  }

  /**
   * Frees the memory of unfinished records. The generation keeps its offset, so that a file which
   * ends in one is not read again until something happens to it.
   */
  void park() {
    boolean hasEventsToGive = parser.backlogged();
    parkedFragments = Stream.concat(parser.release().stream(), parkedFragments.stream()).toList();
    parked = true;
    if (hasEventsToGive) {
      rewindToRecord();
    }
  }

  private void unpark() throws DisplacedException {
    recallFragments();
    // A result file that was rewritten holds its unfinished document again.
    if (current != null && current.isMissing() && !holdsResults()) {
      lostStart(current.offset() - parser.resumeAt());
    }
    rewindToRecord();
    parked = false;
  }

  private void recallFragments() throws DisplacedException {
    for (;
        !parkedFragments.isEmpty();
        parkedFragments = parkedFragments.subList(1, parkedFragments.size())) {
      recall(parkedFragments.get(0));
    }
    parkedFragments = List.of();
  }

  /** Returns whether there are bytes to read again. */
  private boolean rewindToRecord() {
    if (current == null || current.isMissing() || parser.resumeAt() >= current.offset()) {
      return false;
    }
    current.rewind(parser.resumeAt());
    return true;
  }

  public @Nullable TrackedGeneration current() {
    return current;
  }

  /** The parser's state, or null before it has been given a generation. */
  public @Nullable Checkpoint checkpoint() {
    if (current == null) {
      return null;
    }
    Checkpoint own = parser.checkpoint();
    List<Span> fragments = Stream.concat(own.held().stream(), parkedFragments.stream()).toList();
    return new Checkpoint(own.offset(), own.state(), fragments);
  }

  public boolean holdsResults() {
    return parser.holdsResults();
  }

  /** Whether the events so far are all that the bytes so far will give. */
  public boolean isSettled() {
    return session.isStill() || !(parked || parser.midRecord());
  }

  /** Reads one buffer. END means that every generation has been read to its end. */
  public ReadOutcome step() throws IOException {
    if (parked && firstUnread() != null) {
      if (context.follows() && !context.memory().admit(this)) {
        return ReadOutcome.WAIT;
      }
      unpark();
    }
    if (parser.backlogged()) {
      session.feed(context.buffer().array(), 0, 0, true);
      return ReadOutcome.MORE;
    }
    if (current == null || !current.hasUnread()) {
      TrackedGeneration next = firstUnread();
      if (next == null) {
        return ReadOutcome.END;
      }
      if (current != null) {
        if (next.dropIfNothingNew()) {
          return ReadOutcome.MORE;
        }
        ReadOutcome last = finish(current, next);
        if (last != ReadOutcome.END) {
          return last;
        }
      }
      current = next;
      parserPath = null;
    }
    ReadOutcome outcome = read(current);
    return outcome == ReadOutcome.END && (parser.backlogged() || firstUnread() != null)
        ? ReadOutcome.MORE
        : outcome;
  }

  /** Ends a generation, with a last look for what its writer added before it moved on. */
  private ReadOutcome finish(TrackedGeneration old, TrackedGeneration next) throws IOException {
    if (old.content() != null) {
      old.watchHandle(context.now());
      if (old.hasUnread()) {
        return ReadOutcome.MORE;
      }
      if (parser.midRecord() && generations.all().indexOf(next) < generations.all().indexOf(old)) {
        // A late write to app.log.1 takes us away from app.log in the middle of a line. Go back
        // to the start of that line, so that it is read whole when we return.
        old.rewind(parser.checkpoint().offset());
        return ReadOutcome.END;
      }
      if (parser.midRecord()
          && context.follows()
          && Math.abs(old.stillMillis(context.now())) < FINISH_MILLIS) {
        return ReadOutcome.WAIT;
      }
    }
    session.endOfFile();
    return parser.backlogged() ? ReadOutcome.MORE : ReadOutcome.END;
  }

  private @Nullable TrackedGeneration firstUnread() {
    for (TrackedGeneration generation : generations.all()) {
      if (generation.hasUnread()) {
        return generation;
      }
    }
    return null;
  }

  private ReadOutcome read(TrackedGeneration generation) throws IOException {
    if (generation.content() == null) {
      return ReadOutcome.REPLACED;
    }
    if (context.follows()
        && generation.content() instanceof ArchiveContent archive
        && archive.mustWait()) {
      return ReadOutcome.WAIT;
    }
    tellPath();
    try {
      ReadOutcome outcome = buffers.read(generation);
      if (outcome == ReadOutcome.MORE && !parser.backlogged()) {
        passOverWhatIsNoText(generation);
      }
      return outcome;
    } catch (EOFException | ZipException e) {
      if (context.follows()
          && e instanceof EOFException
          && generation.stillMillis(context.now()) < Generations.PATIENCE_MILLIS) {
        return ReadOutcome.WAIT;
      }
      context.report().damaged(generation.path(), generation.unreadBytes());
      session.summary().note(Problem.DAMAGED);
      generation.abandon();
      return ReadOutcome.END;
    }
  }

  /** Jumps over a long hole, and over a binary file whose start has given no event. */
  private void passOverWhatIsNoText(TrackedGeneration generation) throws IOException {
    Content text = requireNonNull(generation.content());
    long offset = generation.offset();
    long size = generation.stat().size();
    long to = buffers.holeEnd(generation);
    if (to - offset < NotALog.LEAST_BYTES) {
      // The end is read all the same, in case a log's lines follow.
      to = size - context.buffer().capacity();
      if (text instanceof ArchiveContent
          || session.summary().events() > 0
          || ++turnsWithoutEvents % TURNS_BETWEEN_SAMPLES != 0
          || to - offset < NotALog.LEAST_BYTES
          || !NotALog.isBinary(text, offset, size)) {
        return;
      }
      context.report().notALog(generation.path(), "binary data", session.summary());
    }
    generation.cover(text, to);
    generation.rewind(to);
    parserPath = null;
    tellPath();
  }

  private int feed(byte[] bytes, int from, int to, boolean more) {

    TrackedGeneration reading = requireNonNull(current);
    return session.feed(bytes, from, to, more || reading.offset() < reading.historyBytes);
  }

  private void tellPath() {
    if (current != null && !current.path().equals(parserPath)) {
      parserPath = current.path();
      cursor.moveTo(current);
      session.open(current.id, current.offset());
    }
  }

  /**
   * Once the file has not changed for 5 s, lets the parser finish the record that it is in. Returns
   * whether this call did so.
   */
  public boolean noteStillness() {
    if (session.isStill()
        || current == null
        || !LogSession.isQuiet(current.stillMillis(context.now()))) {
      return false;
    }
    if (parked && (rewindToRecord() || current.hasUnread())) {
      return false; // The last line may be a whole record, which shows once it is read again.
    }
    session.settle();
    return true;
  }

  public void endOfInput() {
    if (current != null) {
      session.endOfInput();
    }
  }

  /**
   * Ends a log that was deleted. {@code serversStopped} is false if its server has another log, as
   * when kubelet removes {@code 0.log} while the restarted container writes {@code 1.log}.
   */
  public void gone(boolean serversStopped) {
    if (current != null) {
      session.settle();
      if (serversStopped) {
        cursor.leaveHistory();
        session.stopServers();
      }
    }
  }
}
