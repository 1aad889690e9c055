package tokentail.ingest.tail;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.Behind;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.events.PathStatus.Problem;
import tokentail.ingest.parse.LogParser;
import tokentail.ingest.probe.ProbeUrl;
import tokentail.ingest.probe.ProbedLog;
import tokentail.ingest.source.LogSession;
import tokentail.ingest.source.LogSummary;
import tokentail.ingest.tail.LogState.Announced;
import tokentail.ingest.tail.LogState.Phase;
import tokentail.ingest.tail.find.FileStat;
import tokentail.ingest.tail.find.Found;
import tokentail.ingest.tail.find.PathGlob;
import tokentail.ingest.tail.identify.DisplacedException;
import tokentail.ingest.tail.identify.Generations;
import tokentail.ingest.tail.identify.Plan;
import tokentail.ingest.tail.identify.TrackedGeneration;
import tokentail.ingest.tail.read.FileCursor;
import tokentail.ingest.tail.read.LogReader;
import tokentail.ingest.tail.read.NotALog;
import tokentail.ingest.tail.read.ReadOutcome;
import tokentail.ingest.tail.read.ReadThrough;

/** One log, through all its rotations: watches, surveys and reads it as its state requires. */
final class FollowedLog implements ProbedLog {
  /**
   * An unreadable log stops the host's read-through time for this long. After that it is left out,
   * or no other server on the host could ever be seen to stall.
   */
  private static final long UNREADABLE_MILLIS = 60_000;

  final Found found;
  final String server;
  final Generations generations;

  /** The given paths that lead to this log. */
  final Set<PathGlob> patterns = new HashSet<>(2);

  private final TailContext context;
  private final LogState state = new LogState();
  private final FileCursor cursor;
  private final LogSummary summary = new LogSummary();
  private final Consumer<Observation> outlet;
  private final ReadThrough readThrough;
  private final LogWatcher watcher;
  private final @Nullable Position saved;
  private @Nullable LogReader reader;
  private boolean hasUnreadableFile;

  FollowedLog(
      Found found,
      String server,
      TailContext context,
      @Nullable Position saved,
      long readThroughMillis) {
    this.found = found;
    this.server = server;
    this.context = context;
    this.saved = saved;
    readThrough = new ReadThrough(readThroughMillis);
    generations =
        new Generations(
            found, context.forSurveys(), saved == null ? List.of() : saved.restoreGenerations());
    watcher = new LogWatcher(found.live(), generations, state, readThrough, context.now());
    cursor = new FileCursor(found.live());
    outlet = outlet();
    patterns.add(found.pattern());
    if (saved != null && (saved.events() > 0 || LogParser.knowsAnEngine(saved.parser()))) {
      summary.knowFormat();
    }
  }

  /** Where the log's events go: through the prober, if its server is probed. */
  private Consumer<Observation> outlet() {
    ProbeUrl url = found.spec().probe();
    if (url == null || !context.settings().follows()) {
      return context.sink();
    }
    return context
        .prober()
        .add(
            this,
            url,
            found.addressParts(),
            found.parserSettings(context.settings().host(), server),
            saved == null ? null : saved.parser(),
            saved == null ? 0 : saved.modifiedNanos() / 1_000_000,
            context.now());
  }

  @Override
  public String file() {
    return found.live().toString();
  }

  @Override
  public long size() {
    FileStat stat = writtenFile();
    return stat == null ? 0 : stat.size();
  }

  @Override
  public long modifiedMillis() {
    FileStat stat = writtenFile();
    return stat == null ? 0 : context.clock().fromSystem(stat.modifiedMillis());
  }

  @Override
  public long certainThroughMillis() {
    return state.isFailing() || writtenFile() == null ? 0 : readThrough.millis();
  }

  /** The live file, or else the newest, since a log with one file for each day has no other. */
  private @Nullable FileStat writtenFile() {
    List<TrackedGeneration> all = generations.all();
    TrackedGeneration newest = all.isEmpty() ? null : all.get(all.size() - 1);
    return watcher.liveStat() != null || newest == null || newest.isMissing() || newest.isHeld()
        ? watcher.liveStat()
        : newest.stat();
  }

  void want(@Nullable Path only) {
    if (generations.want(only)) {
      state.requireSurvey();
    }
  }

  void adopt(Path stray) {
    generations.adopt(stray);
    state.requireSurvey();
  }

  void watch(long now) {
    try {
      watcher.watch(now);
    } catch (IOException e) {
      fail(e);
    }
  }

  void release(TrackedGeneration generation) {
    watcher.release(generation);
  }

  /** Surveys the log's files if that is due. Pass the plan to {@link #accept}. */
  @Nullable Plan survey(long now) {
    // A failing log is surveyed only when it has just been watched, which is once a second.
    if (!state.is(Phase.NEEDS_SURVEY) || (state.isFailing() && watcher.watchedAtMillis() != now)) {
      return null;
    }
    try {
      return generations.survey();
    } catch (IOException e) {
      fail(e);
      return null;
    }
  }

  void accept(Plan plan, Generations.Adoption adoption) {
    try {
      if (!generations.accept(plan, adoption, events() > 0 && !holdsResults())) {
        return;
      }

      hasUnreadableFile = plan.hasUndecidedFile();
      if (plan.liveFileIsUndecided()) {
        state.fail(context.now());
      } else {
        state.recover();
      }
      if (reader == null) {
        reader =
            new LogReader(
                context.forReading(),
                generations,
                cursor,
                newSession(),
                saved == null ? null : saved.resume());
      }
      generations.forgetMissing(reader.current());
      readThrough.dropMilestone();
      state.surveyed();
    } catch (IOException e) {
      fail(e);
    } finally {
      plan.close();
    }
  }

  private LogSession newSession() {
    return new LogSession(
        context.source(),
        found.parserSettings(context.settings().host(), server),
        saved == null ? null : saved.parser(),
        cursor,
        summary,
        outlet);
  }

  long events() {
    return summary.events() + (saved == null ? 0 : saved.events());
  }

  /**
   * Whether this is a result file. A benchmark tool rewrites its whole file to add a result, which
   * is not reported as a loss.
   */
  private boolean holdsResults() {
    return reader != null
        ? reader.holdsResults()
        : saved != null && newSession().parser().holdsResults();
  }

  private void fail(IOException error) {
    state.requireSurvey();
    if (!(error instanceof DisplacedException)) {
      context.report().unreadable(cursor.path(), error);
      state.fail(context.now());
    }
  }

  /** False once everything is read and settled, so that a quiet log costs only its stat. */
  boolean wantsTurn() {
    return !state.is(Phase.AT_END)
        || reader == null
        || !reader.session().isStill()
        || state.announced() == Announced.NOTHING;
  }

  /** Takes one turn at reading. Returns whether there is more to do at once. */
  boolean read() {
    boolean more = takeTurn();
    if (reader != null && context.settings().follows()) {
      context.memory().endTurn(reader, more);
    }
    return more;
  }

  private boolean takeTurn() {
    if (reader == null || state.is(Phase.NEEDS_SURVEY)) {
      return false;
    }
    if (state.is(Phase.BEHIND)) {
      try {
        ReadOutcome outcome = reader.step();
        state.changePosition();
        if (outcome == ReadOutcome.REPLACED) {
          state.requireSurvey();
        }
        if (outcome != ReadOutcome.END) {
          readThrough.readSome();
          return outcome != ReadOutcome.WAIT;
        }
      } catch (IOException e) {
        fail(e);
        return false;
      }
      state.reachedEnd();
      warnIfBlank();
      readThrough.readAll(state.isFailing() ? readThrough.millis() : watcher.watchedAtMillis());
    }
    if (context.settings().follows()) {
      if (reader.noteStillness()) {
        state.changePosition();
      }
      // A server that is starting has no records yet, so "no record" waits until its log is still.
      if (events() > 0
          ? state.announced() != Announced.RECORDS && reader.isSettled()
          : state.announced() == Announced.NOTHING && reader.session().isStill()) {
        describe();
      }
    }
    return false;
  }

  /** A file of zeros has no text to be known by, so it is no generation and is never read. */
  private void warnIfBlank() {
    FileStat stat = watcher.liveStat();
    try {
      if (stat != null
          && generations.all().isEmpty()
          && !summary.wasPassedOver()
          && NotALog.isBlank(context.files(), found.live(), stat)) {
        context.report().notALog(found.live(), "only zeros", summary);
      }
    } catch (IOException e) {
      state.requireSurvey();
    }
  }

  private void describe() {
    state.announce(events() > 0);
    if (summary.wasPassedOver() && events() == 0) {
      return;
    }
    FileStat liveStat = watcher.liveStat();
    if (!generations.all().isEmpty()
        || (!state.isFailing() && liveStat != null && liveStat.size() == 0)) {
      context
          .report()
          .caughtUp(
              found.only() == null ? found.live() : cursor.path(),
              summary,
              saved != null && saved.events() > 0,
              context.now());
    }
  }

  /** What has come of the log in this run. */
  PathStatus status() {
    PathStatus read =
        summary.status((found.only() == null ? found.live() : found.only()).toString());
    return new PathStatus(
        read.path(),
        1,
        read.linesRead(),
        read.linesRecognised(),
        problem(read.problem()),
        read.engine());
  }

  private @Nullable Problem problem(@Nullable Problem ofLines) {
    if (state.isFailing() || hasUnreadableFile) {
      return Problem.UNREADABLE;
    }
    if (ofLines != Problem.EMPTY && ofLines != Problem.UNKNOWN_FORMAT) {
      return ofLines;
    }
    if (generations.all().isEmpty() && !generations.archives().isEmpty()) {
      return Problem.NOT_A_LOG;
    }
    if (!hasCaughtUp()) {
      return null;
    }
    // An earlier run read the lines that are there, and knew none.
    return saved != null && size() > 0 ? Problem.UNKNOWN_FORMAT : ofLines;
  }

  /** Whether the log has been read to its end at least once, or cannot be. */
  boolean hasCaughtUp() {
    return readThrough.reachedOnce() || (state.isFailing() && state.is(Phase.NEEDS_SURVEY));
  }

  /** Every line written before this time has been parsed. */
  long readThroughMillis(long now) {
    return state.isFailing() && now - state.failingSinceMillis() > UNREADABLE_MILLIS
        ? now
        : readThrough.millis();
  }

  /**
   * Selects this log's servers. One that is named by a prefix of its lines is known only by the
   * file of its last event.
   */
  List<String> selectors() {
    List<String> selectors = new ArrayList<>();
    selectors.add(Behind.selector(Behind.SERVER, server));
    selectors.add(Behind.selector(Behind.FILE, file()));
    for (TrackedGeneration generation : generations.all()) {
      selectors.add(Behind.selector(Behind.FILE, generation.path().toString()));
    }
    return selectors;
  }

  boolean isOnDisk() {
    return watcher.liveStat() != null
        || generations.all().stream()
            .anyMatch(generation -> !generation.isMissing() && !generation.isHeld());
  }

  /** Whether the log's newest file is gone, with nothing in its place and nothing left to read. */
  boolean isGone(long now) {
    List<TrackedGeneration> all = generations.all();
    return watcher.liveFileIsGone(now)
        && state.is(Phase.AT_END)
        && (all.isEmpty() ? !generations.sawFiles() : all.get(all.size() - 1).isMissing());
  }

  void endGone(boolean serversStopped) {
    requireNonNull(reader).gone(serversStopped);
    context.memory().remove(reader);
    context.prober().remove(this);
    close();
  }

  void endOfInput() {
    if (reader != null) {
      reader.endOfInput();
      context.memory().endTurn(reader, false);
    }
    describe();
    state.changePosition();
    close();
  }

  /** Whether there is something new to store. Asking clears it. */
  boolean takeChanged() {
    if (reader != null && reader.session().takeForgot()) {
      state.changePosition();
    }
    return state.takePositionChanged() && reader != null && !generations.all().isEmpty();
  }

  /** Null while nothing of the log has been seen. */
  @Nullable Position position() {
    return reader == null || generations.all().isEmpty()
        ? saved
        : Position.of(found, server, generations, reader, events());
  }

  void close() {
    generations.all().forEach(TrackedGeneration::close);
  }
}
