package tokentail.ingest.tail;

import java.util.List;
import tokentail.ingest.tail.find.PathGlob;

/**
 * A file, a folder or a glob, made absolute. It matches what it names and everything below that.
 * Globs have {@code *}, {@code **}, {@code ?}, {@code [a-z]} and <code>{a,b}</code>; <code>{name}
 * </code> is a {@code *} that captures a label.
 */
public final class PathPattern {
  private final PathGlob glob;

  /** A path that exists is taken as it is, even if it looks like a glob. */
  public PathPattern(String given) {
    glob = new PathGlob(given);
  }

  public List<String> captureNames() {
    return glob.captureNames();
  }

  PathGlob glob() {
    return glob;
  }

  @Override
  public String toString() {
    return glob.toString();
  }
}
