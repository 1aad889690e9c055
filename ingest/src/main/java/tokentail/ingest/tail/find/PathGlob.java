package tokentail.ingest.tail.find;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Globs;

/**
 * A file, a folder or a glob, made absolute. It matches what it names and everything below that.
 * Globs have {@code *}, {@code **}, {@code ?}, {@code [a-z]} and <code>{a,b}</code>; <code>{name}
 * </code> is a {@code *} that captures a label.
 */
public final class PathGlob {
  private final String text;
  private final Path base;
  private final @Nullable Pattern glob;
  private final List<String> captureNames;

  /** A path that exists is taken as it is, even if it looks like a glob. */
  public PathGlob(String given) {
    Path path = Path.of(given).toAbsolutePath().normalize();
    text = path.toString();
    Path fixed = path;
    while (Globs.hasWildcard(fixed.toString()) && !Files.exists(fixed)) {
      fixed = requireNonNull(fixed.getParent());
    }
    base = fixed;
    String rest = text.substring(base.toString().length());
    Globs.Translation translated = Globs.ofPath(rest);
    captureNames = translated.captureNames();
    try {
      glob =
          rest.isEmpty()
              ? null
              : Pattern.compile(
                  Pattern.quote(base.toString()) + translated.regex() + "(?:/.*)?", Pattern.DOTALL);
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(given + " is not a valid glob: " + e.getDescription(), e);
    }
  }

  /** The part before the first wildcard. */
  public Path base() {
    return base;
  }

  boolean isGlob() {
    return glob != null;
  }

  public List<String> captureNames() {
    return captureNames;
  }

  public boolean matches(Path path) {
    return glob == null ? path.startsWith(base) : glob.matcher(path.toString()).matches();
  }

  /** Whether to enter a folder: for {@code /logs/a?/x.log}, /logs/ab but not /logs/b. */
  boolean couldMatchBelow(Path folder) {
    if (glob == null) {
      return true;
    }
    Matcher matcher = glob.matcher(folder + "/");
    return matcher.matches() || matcher.hitEnd();
  }

  Map<String, String> captures(Path path) {
    Map<String, String> captures = new HashMap<>();
    Matcher matcher = glob == null ? null : glob.matcher(path.toString());
    if (matcher != null && matcher.matches()) {
      for (int i = 0; i < captureNames.size(); i++) {
        captures.put(captureNames.get(i), matcher.group(i + 1));
      }
    }
    return captures;
  }

  @Override
  public String toString() {
    return text;
  }
}
