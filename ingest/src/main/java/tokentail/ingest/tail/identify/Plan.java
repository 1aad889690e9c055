package tokentail.ingest.tail.identify;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * What a {@link Survey} made of a log's files. {@link Generations} carries it out in two steps. The
 * moves take effect at once, since a later survey can correct them. Calling a file new or a
 * generation vanished cannot be undone, so that waits until a second listing agrees with the first.
 *
 * @param candidates every file that was looked at
 * @param moves where the known generations are
 * @param vanished generations that no file contains
 * @param fresh files with text that we have not seen
 * @param copies files with nothing new to read
 * @param undecided files that cannot be read, and archives that are still being written
 * @param bytesCutOff unread bytes that we saw in a file, and that its only copy lacks
 */
public record Plan(
    List<Candidate> candidates,
    Moves moves,
    List<TrackedGeneration> vanished,
    List<Candidate> fresh,
    List<Candidate> copies,
    Map<Candidate, IOException> undecided,
    long bytesCutOff) {

  public boolean liveFileIsUndecided() {
    return undecided.keySet().stream().anyMatch(file -> file.live);
  }

  /**
   * Whether the live file still has the text that the survey saw. A truncation in between changes
   * neither its name nor its inode, so a listing would not show it. Call it after the moves.
   */
  boolean liveFileStoodStill() throws IOException {
    for (Candidate file : fresh) {
      if (file.live && !requireNonNull(file.head()).matches(file.content())) {
        return false;
      }
    }
    TrackedGeneration live = moves.inLiveFile();
    return live == null || live.content() == null || live.isIntact();
  }

  /** Closes the files that the survey opened and that no generation took over. */
  public void close() {
    candidates.forEach(Candidate::close);
  }

  /** Whether any of the log's files could not be read. */
  public boolean hasUndecidedFile() {
    return !undecided.isEmpty();
  }
}
