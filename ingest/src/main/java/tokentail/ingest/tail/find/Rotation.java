package tokentail.ingest.tail.find;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tokentail.ingest.compress.Compression;

/** The names that logrotate, kubelet, Docker and Python's handlers give to rotated files. */
public final class Rotation {
  /**
   * A count of up to three digits, or a date. A longer number, as in {@code vllm.log.8000}, is
   * taken for a port or a process id.
   */
  private static final Pattern SUFFIX =
      Pattern.compile(
          "(.+?)(?:\\.(?<count>\\d{1,3})|[._-](?<date>(?:19|20)\\d\\d-?\\d\\d-?\\d\\d)(?<time>[\\dT_:.-]*)"
              + "|[.-](?<epoch>1\\d{9})|\\.old|\\.bak)");

  private static final Pattern EXTENSION = Pattern.compile("(?<=[^/])\\.[A-Za-z][A-Za-z0-9]{0,5}$");

  private Rotation() {}

  /**
   * The name that the file had while it was written: {@code app.log} for {@code app.log.2.gz}. A
   * name without an extension, such as {@code worker.2}, counts as rotated only if {@code worker}
   * exists beside it: it may be the log of a second worker.
   */
  public static String liveName(String name, Predicate<String> existsBeside) {
    String plain = Compression.withoutSuffix(name);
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
   * Sorts rotated files, oldest first. Names decide among files that are named in one way: {@code
   * app.log.2} is before {@code app.log.1}, and {@code app.log-20260301} before {@code
   * app.log-20260302}. Modification times decide only the rest, since kubelet compresses a file
   * after the next one was last written, and a copied folder has any times.
   */
  public static <T> void sortByAge(
      List<T> files, Function<T, Path> path, ToLongFunction<T> modified) {
    files.sort(Comparator.comparingLong(modified).thenComparing(path));
    for (String scheme : List.of("count", "date", "epoch")) {
      List<Integer> places = new ArrayList<>();
      List<Map.Entry<T, double[]>> named = new ArrayList<>();
      for (int i = 0; i < files.size(); i++) {
        String name = path.apply(files.get(i)).getFileName().toString();
        Matcher rotated = SUFFIX.matcher(Compression.withoutSuffix(name));
        if (rotated.matches() && rotated.group(scheme) != null) {
          places.add(i);
          named.add(Map.entry(files.get(i), rank(rotated, scheme)));
        }
      }
      named.sort(Map.Entry.comparingByValue(Arrays::compare));
      if (scheme.equals("count")
          && !countsUp(named.stream().map(Map.Entry::getKey).toList(), path, modified)) {
        Collections.reverse(named);
      }
      for (int i = 0; i < places.size(); i++) {
        files.set(places.get(i), named.get(i).getKey());
      }
    }
  }

  /**
   * Whether a higher count is newer, as with Log4j, and unlike with logrotate. It is if the times
   * of all neighbours say so. A plain file's time is not compared with an archive's.
   */
  private static <T> boolean countsUp(
      List<T> byCount, Function<T, Path> path, ToLongFunction<T> modified) {
    boolean compared = false;
    for (int i = 1; i < byCount.size(); i++) {
      T lower = byCount.get(i - 1);
      T higher = byCount.get(i);
      if (isNamedAsArchive(path.apply(lower)) == isNamedAsArchive(path.apply(higher))) {
        if (modified.applyAsLong(lower) >= modified.applyAsLong(higher)) {
          return false;
        }
        compared = true;
      }
    }
    return compared;
  }

  public static boolean isNamedAsArchive(Path file) {
    return !Compression.withoutSuffix(file.toString()).equals(file.toString());
  }

  /** The numbers in a suffix. */
  private static double[] rank(Matcher rotated, String scheme) {
    String time = rotated.group("time");
    String numbers = rotated.group(scheme).replace("-", "") + " " + (time == null ? "" : time);
    return Arrays.stream(numbers.split("\\D+")).mapToDouble(Double::parseDouble).toArray();
  }
}
