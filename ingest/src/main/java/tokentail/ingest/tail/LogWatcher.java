package tokentail.ingest.tail;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.tail.LogState.Phase;
import tokentail.ingest.tail.find.FileStat;
import tokentail.ingest.tail.identify.Generations;
import tokentail.ingest.tail.identify.TrackedGeneration;
import tokentail.ingest.tail.read.ReadThrough;

/** Polls one log's files, and notes in its state whether it has to be read or surveyed. */
final class LogWatcher {
  /** A log that has not changed for this long is quiet, and is looked at less often. */
  private static final long ACTIVE_MILLIS = 30_000;

  private static final long QUIET_WATCH_MILLIS = 550;

  /** How often the rotated files are checked as well as the live one. */
  private static final long FULL_WATCH_MILLIS = 10_000;

  private static final long RETRY_MILLIS = 1_000;

  /** How long a rotated or deleted file stays open for a writer that has yet to let go of it. */
  private static final long LINGER_MILLIS = 5_000;

  /** Well under {@code --idle-after}, so that a server that was removed never looks hung. */
  private static final long GONE_MILLIS = 10_000;

  private final Path live;
  private final Generations generations;
  private final LogState state;
  private final ReadThrough readThrough;
  private @Nullable FileStat liveStat;
  private long watchedAtMillis;
  private long fullyWatchedAtMillis;
  private long activeAtMillis;

  LogWatcher(
      Path live, Generations generations, LogState state, ReadThrough readThrough, long now) {
    this.live = live;
    this.generations = generations;
    this.state = state;
    this.readThrough = readThrough;
    activeAtMillis = now;
    // Logs that are found together would otherwise all check their rotated files at one moment.
    fullyWatchedAtMillis = now - Math.floorMod(live.hashCode(), FULL_WATCH_MILLIS);
  }

  /** Null if the last look found no file at the live path. */
  @Nullable FileStat liveStat() {
    return liveStat;
  }

  long watchedAtMillis() {
    return watchedAtMillis;
  }

  /** Whether the live file has been away for too long to be in the middle of a rotation. */
  boolean liveFileIsGone(long now) {
    return liveStat == null && now - activeAtMillis >= GONE_MILLIS;
  }

  /** Looks for change: by one stat of the live path, and now and then at the rotated files. */
  void watch(long now) throws IOException {
    long interval =
        state.isFailing()
            ? RETRY_MILLIS
            : now - activeAtMillis > ACTIVE_MILLIS ? QUIET_WATCH_MILLIS : 0;
    if (Math.abs(now - watchedAtMillis) < interval) {
      return;
    }
    watchedAtMillis = now;
    if (state.isFailing()) {
      state.requireSurvey();
    }
    if (Math.abs(now - fullyWatchedAtMillis) >= FULL_WATCH_MILLIS) {
      fullyWatchedAtMillis = now;
      refreshAttributes();
      if (generations.rotationsChanged()) {
        state.requireSurvey();
      }
    }
    watchLivePath(now);
    for (TrackedGeneration generation : generations.all()) {
      if (generation.content() != null && !generations.atLivePath(generation)) {
        watchRotated(generation, now);
      }
      if (generation.hasUnread()) {
        state.sawUnread();
      }
    }
    if (state.is(Phase.AT_END) && !state.isFailing()) {
      readThrough.sawNothingNew(now);
    }
  }

  /** NFS answers a stat from its cache for up to a minute, but asks the server on every open. */
  private void refreshAttributes() throws IOException {
    if (liveStat != null) {
      try {
        FileChannel.open(live).close();
      } catch (NoSuchFileException | AccessDeniedException e) {
        state.requireSurvey();
      }
    }
  }

  /** If the live file has only grown, reading goes on. Any other change needs a survey. */
  private void watchLivePath(long now) throws IOException {
    FileStat stat = generations.wantsLive() ? FileStat.of(live) : null;
    if (Objects.equals(stat, liveStat)) {
      return;
    }
    liveStat = stat;
    activeAtMillis = now;
    for (TrackedGeneration generation : generations.all()) {
      if (stat != null
          && generations.atLivePath(generation)
          && stat.key().equals(generation.stat().key())
          && (stat.size() > generation.stat().size() || stat.equals(generation.stat()))
          && generation.isInPlace()
          && (generation.fingerprint().exceedsBanner() || !generations.rotationsChanged())) {
        generation.see(stat, now);
        readThrough.sawGrowth(generation, stat.size(), now);
        return;
      }
    }
    state.requireSurvey();
  }

  private void watchRotated(TrackedGeneration generation, long now) throws IOException {
    generation.watchHandle(now);
    if (generation.hasUnread()) {
      activeAtMillis = now;
      return;
    }
    List<TrackedGeneration> all = generations.all();
    boolean newest = generation.equals(all.get(all.size() - 1));
    if (generation.stillMillis(now) >= LINGER_MILLIS && (generation.isHeld() || !newest)) {
      release(generation);
    }
  }

  /**
   * Closes a generation's file. The next survey finds a copy of a deleted one, or counts the loss.
   */
  void release(TrackedGeneration generation) {
    if (generation.isHeld()) {
      state.requireSurvey();
    }
    generation.close();
  }
}
