package tokentail.ingest.tail.find;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names that logrotate, kubelet, Docker and Python's handlers give to rotated files. */
public final class Rotation {
  /**
   * A count of up to three digits, or a date. A longer number, as in {@code vllm.log.8000}, is
   * taken for a port or a process id.
   */
  private static final Pattern SUFFIX =
      Pattern.compile(
          "(.+?)(?:\\.(\\d{1,3})|[._-](?:19|20)\\d\\d-?\\d\\d-?\\d\\d[\\dT_:.-]*|[.-]1\\d{9}|\\.old|\\.bak)");

  private static final Pattern EXTENSION = Pattern.compile("(?<=[^/])\\.[A-Za-z][A-Za-z0-9]{0,5}$");

  private Rotation() {}

  /**
   * The name that the file had while it was written: {@code app.log} for {@code app.log.2.gz}. A
   * name without an extension, such as {@code worker.2}, counts as rotated only if {@code worker}
   * exists beside it: it may be the log of a second worker.
   */
  static String liveName(String name, Predicate<String> existsBeside) {
    String plain =
        name.endsWith(".gz") && name.length() > 3 ? name.substring(0, name.length() - 3) : name;
    Matcher rotated = SUFFIX.matcher(plain);
    if (!rotated.matches()) {
      return plain;
    }
    String live = rotated.group(1);
    return EXTENSION.matcher(live).find() || existsBeside.test(live) ? live : plain;
  }

  public static String withoutExtension(String path) {
    return EXTENSION.matcher(path).replaceFirst("");
  }

  /**
   * Oldest first, for files modified at the same instant: {@code app.log.2} before {@code
   * app.log.1}, and {@code app.log-20260301} before {@code app.log-20260302}.
   */
  public static Comparator<Path> byAge() {
    return Comparator.comparingInt((Path path) -> -count(path))
        .thenComparing(Comparator.naturalOrder());
  }

  private static int count(Path path) {
    Matcher rotated = SUFFIX.matcher(path.getFileName().toString().replaceFirst("\\.gz$", ""));
    return rotated.matches() && rotated.group(2) != null ? Integer.parseInt(rotated.group(2)) : 0;
  }
}
