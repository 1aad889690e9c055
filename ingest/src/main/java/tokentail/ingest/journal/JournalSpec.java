package tokentail.ingest.journal;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.ParserSettings;
import tokentail.ingest.source.SourceConfig;

/**
 * Some units of one journal, and what the user says about them.
 *
 * @param units names or globs. A name with no type is a service's
 * @param files journal files or globs of them
 * @param user whether the units are those of this user's own service manager
 */
public record JournalSpec(
    List<String> units,
    @Nullable String directory,
    List<String> files,
    @Nullable String namespace,
    boolean user,
    SourceConfig config) {
  /** What the server, the model and labels may have in braces: the unit without ".service". */
  public static final String CAPTURE = "unit";

  /** Stands for the kernel's messages, which are of no unit. */
  static final String KERNEL = "kernel.service";

  private static final Pattern NAME = Pattern.compile("[\\w:.@\\\\*?\\[\\]!-]{1,255}");
  private static final Pattern GLOB_OR_TYPED =
      Pattern.compile(".*([*?\\[].*|\\.(service|scope|slice|socket|target|timer|mount|path))");

  /** Throws {@link IllegalArgumentException} with a message for the user. */
  public JournalSpec {
    if (units.isEmpty()) {
      throw new IllegalArgumentException("journal names no unit: write \"journal: vllm.service\"");
    }
    if (Stream.of(directory != null, !files.isEmpty(), namespace != null).filter(is -> is).count()
        > 1) {
      throw new IllegalArgumentException(
          "journal takes only one of directory, files and namespace");
    }
    units = units.stream().map(JournalSpec::fullName).distinct().sorted().toList();
    if (units.size() > 1 && units.contains(KERNEL)) {
      throw new IllegalArgumentException(
          "the kernel's journal needs a source of its own: write \"journal: kernel\"");
    }
    directory = directory == null ? null : absolute(directory);
    files = files.stream().map(JournalSpec::absolute).toList();
  }

  private static String fullName(String unit) {
    try {
      if (NAME.matcher(unit).matches()) {
        matches(unit, "a");
        return GLOB_OR_TYPED.matcher(unit).matches() ? unit : unit + ".service";
      }
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException("the journal's unit \"" + unit + "\" is a broken glob", e);
    }
    throw new IllegalArgumentException(
        "journal has \""
            + unit
            + "\", which is not a unit's name: write one such as vllm.service, a list of them, or {unit: vllm.service, directory: FOLDER}");
  }

  private static String absolute(String path) {
    return Path.of(path).toAbsolutePath().normalize().toString();
  }

  static boolean matches(String glob, String unit) {
    return NAME.matcher(unit).matches()
        && FileSystems.getDefault()
            .getPathMatcher("glob:" + glob.replace("\\", "\\\\"))
            .matches(Path.of(unit));
  }

  boolean covers(String unit) {
    return units.stream().anyMatch(glob -> matches(glob, unit));
  }

  /** Which journal this is: empty for the system's. */
  String place() {
    return (user ? "user:" : "")
        + (namespace == null ? "" : namespace + ":")
        + (directory == null ? "" : directory + ":")
        + (files.isEmpty() ? "" : String.join(",", files) + ":");
  }

  /** Whether other machines' entries may be in it, which never are in a machine's own journal. */
  boolean mayHoldSeveralMachines() {
    return directory != null || !files.isEmpty();
  }

  /** The log's name, such as {@code journal:vllm@*}. */
  String name() {
    return nameOf(String.join(",", units));
  }

  String nameOf(String unit) {
    return "journal:" + place() + unit;
  }

  ParserSettings parserSettings(String host, String unit) {
    String name = unit.replaceFirst("\\.service$", "");
    // A capture becomes a label, so only a user who asks for it gets it.
    boolean captured =
        Stream.concat(Stream.of(config.server(), config.model()), config.labels().values().stream())
            .anyMatch(text -> text != null && text.contains("{" + CAPTURE + "}"));
    return config.parserSettings(host, unit, captured ? Map.of(CAPTURE, name) : Map.of());
  }

  List<String> unitArguments() {
    if (units.contains(KERNEL)) {
      return List.of("_TRANSPORT=kernel");
    }
    List<String> arguments = new ArrayList<>();
    String flag = user ? "--user-unit=" : "--unit=";
    units.forEach(unit -> arguments.add(flag + unit));
    // journalctl fails if it is given only globs that match nothing yet, but not for a plain name.
    arguments.add(flag + "tokentail-no-such-unit.service");
    return arguments;
  }

  List<String> placeArguments() {
    List<String> arguments = new ArrayList<>();
    files.forEach(file -> arguments.add("--file=" + file));
    if (directory != null) {
      arguments.add("--directory=" + directory);
    }
    if (namespace != null) {
      arguments.add("--namespace=" + namespace);
    }
    return arguments;
  }
}
