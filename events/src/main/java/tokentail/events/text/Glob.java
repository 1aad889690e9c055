package tokentail.events.text;

import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * A pattern for host and server names, with {@code *}, {@code ?}, {@code [a-c]} and {@code {a,b}}.
 * Names are not paths, so a star matches slashes too.
 */
public final class Glob {
  private final String text;
  private final Pattern pattern;

  /** Throws {@link IllegalArgumentException} if a bracket or brace is left open. */
  public Glob(String text) {
    this.text = text;
    try {
      this.pattern = Pattern.compile(Globs.ofName(text).regex(), Pattern.DOTALL);
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a glob: check its brackets and braces", e);
    }
  }

  /** A name also matches itself, whatever characters it holds. */
  public boolean matches(String name) {
    return text.equals(name) || pattern.matcher(name).matches();
  }
}
