package tokentail.ingest.names;

import static java.util.Objects.requireNonNullElse;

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

  /** A date before the extension, as Log4j, Logback, lumberjack and cronolog write it. */
  private static final Pattern DATED =
      Pattern.compile(
          "(.+?)[._-](?<date>(?:19|20)\\d\\d[._-]?(?:0[1-9]|1[0-2])[._-]?[0-3]\\d)(?<time>[T_.-][\\dT_:.-]*Z?)?"
              + "(?<extension>\\.(?:log|out|err|txt|jsonl))");

  /** A count before the extension, as logrotate's option {@code extension} writes it. */
  private static final Pattern COUNTED =
      Pattern.compile("(.+?)\\.(?<count>\\d{1,3})(?<extension>\\.log)");

  /** No time of day, or a whole hour. */
  private static final Pattern PERIOD_START =
      Pattern.compile("(?:[T_.-](?:[01]\\d|2[0-3])(?:[_:.-]?00){0,2})?");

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
      return withoutInfix(plain, !plain.equals(name), existsBeside);
    }
    String live = rotated.group(1);
    return EXTENSION.matcher(live).find() || existsBeside.test(live) ? live : plain;
  }

  /**
   * {@code app-20260302.log} is one day of {@code app.log}, even if no file has that name. {@code
   * app-20260302-101507.log} may be one launch of a server that runs beside others, so it counts as
   * rotated only if {@code app.log} exists. {@code app.2.log} may be a second worker's even then,
   * unless it is compressed.
   */
  private static String withoutInfix(
      String plain, boolean compressed, Predicate<String> existsBeside) {
    Matcher dated = DATED.matcher(plain);
    Matcher rotated = dated.matches() ? dated : COUNTED.matcher(plain);
    if (!rotated.matches()) {
      return plain;
    }
    String live = rotated.group(1) + rotated.group("extension");
    if (!dated.matches()) {
      return compressed && existsBeside.test(live) ? live : plain;
    }
    // Results are often saved as one such file for each day's run.
    boolean periodic =
        !live.endsWith(".jsonl")
            && !live.endsWith(".txt")
            && PERIOD_START.matcher(requireNonNullElse(dated.group("time"), "")).matches();
    return periodic || existsBeside.test(live) ? live : plain;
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
        double[] rank = rank(Compression.withoutSuffix(name), scheme);
        if (rank.length > 0) {
          places.add(i);
          named.add(Map.entry(files.get(i), rank));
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

  /** Whether the file lies beside the log, with the log's stem and then a number in its name. */
  public static boolean isNamedAfter(Path file, Path log) {
    return Pattern.matches(
        Pattern.quote(withoutExtension(log.toString())) + "[._-]\\d[^/]*", file.toString());
  }

  public static boolean isNamedAsArchive(Path file) {
    return !Compression.withoutSuffix(file.toString()).equals(file.toString());
  }

  /** The numbers in a name, or none if it is not of that scheme. */
  private static double[] rank(String name, String scheme) {
    Matcher rotated = SUFFIX.matcher(name);
    if (!rotated.matches()) {
      rotated = (scheme.equals("date") ? DATED : COUNTED).matcher(name);
      if (scheme.equals("epoch") || !rotated.matches()) {
        return new double[0];
      }
    }
    if (rotated.group(scheme) == null) {
      return new double[0];
    }
    String time = scheme.equals("date") ? requireNonNullElse(rotated.group("time"), "") : "";
    String numbers = rotated.group(scheme).replaceAll("\\D", "") + " " + time;
    return Arrays.stream(numbers.split("\\D+")).mapToDouble(Double::parseDouble).toArray();
  }
}
