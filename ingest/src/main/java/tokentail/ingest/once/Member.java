package tokentail.ingest.once;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A regular file in an archive.
 *
 * @param place its number among the archive's entries
 * @param name mere text, which is never used to open or make a file
 */
record Member(int place, String name, long modifiedMillis, @Nullable String refusal) {
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  /** Drops the {@code ./} and {@code /} that lead a name, and spells out control characters. */
  static String tidy(String stored) {
    String name =
        Arrays.stream(stored.split("/"))
            .filter(part -> !part.isEmpty() && !part.equals("."))
            .collect(Collectors.joining("/"));
    return spellOut(CONTROL, name);
  }

  /** A path for naming servers and for messages. Outside a UTF-8 locale, paths are ASCII. */
  static Path asPath(String text) {
    try {
      return Path.of(text);
    } catch (InvalidPathException e) {
      return Path.of(spellOut(Pattern.compile("\\P{ASCII}"), text));
    }
  }

  private static String spellOut(Pattern characters, String text) {
    return characters
        .matcher(text)
        .replaceAll(found -> "\\\\x%02x".formatted(found.group().codePointAt(0)));
  }

  /** Such as {@code a/b/}, or empty. */
  String folder() {
    return name.substring(0, name.lastIndexOf('/') + 1);
  }

  String fileName() {
    return name.substring(name.lastIndexOf('/') + 1);
  }
}
