package tokentail.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import tokentail.cli.config.OptionValues;
import tokentail.cli.config.Sources;
import tokentail.events.Failure;
import tokentail.ingest.once.OneOffReader;
import tokentail.ingest.probe.Credentials;
import tokentail.ingest.probe.ProbeUrl;
import tokentail.ingest.scrape.ScrapeSpec;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.Reporter;
import tokentail.ingest.source.SourceConfig;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.PathGlob;

/** Which files to read, and how to understand them. */
final class SourceOptions {
  private static final Logger LOG = LoggerFactory.getLogger(SourceOptions.class);

  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  @Parameters(
      paramLabel = "PATH",
      description =
          "A file, a folder (read recursively), a quoted glob, or the URL of a server's metrics.")
  List<String> paths = new ArrayList<>();

  @Option(
      names = "--host-name",
      paramLabel = "NAME",
      converter = OptionValues.HostName.class,
      description =
          "The events' host, under which positions are stored. Default: this machine's name.")
  @Nullable String hostName;

  @Option(
      names = "--timezone",
      paramLabel = "ZONE",
      description = "The zone of time stamps that name none. Default: the system's.")
  ZoneId zone = ZoneId.systemDefault();

  @Option(
      names = "--ignore-older",
      paramLabel = "TIME",
      description = "Skip unseen files that were not modified for this long.")
  @Nullable Duration ignoreOlder;

  @Option(
      names = "--max-files",
      paramLabel = "N",
      converter = OptionValues.Count.class,
      description = "How many logs are read at most. Default: 10000.")
  int maxFiles = 10_000;

  private @Nullable Sources configured;

  /** The config file's sources come first, so that what they say of a file holds. */
  List<FileSpec> sources(List<String> files) {
    CommandSpec spec = requireNonNull(command);

    List<FileSpec> sources = new ArrayList<>(configured().files());
    if (paths.isEmpty() && sources.isEmpty() && configured().otherKinds().isEmpty()) {
      throw new ParameterException(
          spec.commandLine(), "Nothing to read: give a PATH, or sources in a --config file");
    }
    try {
      sources.add(
          FileSpec.of(
              files.stream().filter(file -> !isUrl(file)).map(PathGlob::new).toList(),
              List.of(),
              zone));
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), String.valueOf(e.getMessage()), e);
    }
    return sources;
  }

  /** A pipe among files, as a shell's glob can give, is only warned of when it is found. */
  void refuseStreams() {
    for (String path : paths) {
      if (Set.of("-", "/dev/stdin", "/dev/fd/0").contains(path)
          || (OneOffReader.isPipe(path) && files(paths).isEmpty())) {
        throw new ParameterException(
            requireNonNull(command).commandLine(),
            Reporter.isAStream(path.equals("-") ? "Standard input" : path));
      }
    }
  }

  /** Made once, since a source of files shares its watch of pods with the one that runs it. */
  Sources configured() {
    if (configured == null) {
      configured =
          Defaults.configOf(requireNonNull(command))
              .map(config -> config.sources(zone))
              .orElse(Sources.NONE);
    }
    return configured;
  }

  static boolean isUrl(String path) {
    return path.matches("(?i)https?://.*");
  }

  /** The metrics pages among the PATHs. */
  List<ScrapeSpec> pages() {
    try {
      List<ProbeUrl> urls =
          paths.stream()
              .filter(SourceOptions::isUrl)
              .map(url -> new ProbeUrl(url, true, Credentials.NONE))
              .toList();
      if (urls.stream().anyMatch(url -> url.fill(Map.of()) == null)) {
        throw new IllegalArgumentException("a URL on the command line cannot have a {name}");
      }
      return urls.isEmpty()
          ? List.of()
          : List.of(new ScrapeSpec(urls, SourceConfig.plain(zone), false, null));
    } catch (IllegalArgumentException e) {
      throw new ParameterException(
          requireNonNull(command).commandLine(), String.valueOf(e.getMessage()), e);
    }
  }

  void refuseUrls(List<String> given) {
    if (given.stream().anyMatch(SourceOptions::isUrl)) {
      throw new ParameterException(
          requireNonNull(command).commandLine(),
          "A URL can only be watched: give it to run, ingest or report");
    }
  }

  /** A reading of the paths and of the config file's files, once and to their ends. */
  OneOffReader reading() {
    refuseUrls(paths);
    if (!configured().otherKinds().isEmpty()) {
      LOG.warn(
          "Passing over the {} sources of the config file: only ingest and run read those",
          String.join(" and ", configured().otherKinds()));
    }
    return readingOfMatches();
  }

  /** The same, with no word on the sources that are not files. */
  OneOffReader readingOfMatches() {
    return reading(paths, sources(files(paths)), List.of());
  }

  /** A reading of some paths alone. The config file's sources only say what their files are. */
  OneOffReader readingOf(List<String> given) {
    refuseUrls(given);
    List<FileSpec> all = sources(files(given));
    return reading(given, all.subList(all.size() - 1, all.size()), all.subList(0, all.size() - 1));
  }

  private static List<String> files(List<String> given) {
    return given.stream().filter(path -> !OneOffReader.isPipe(path)).toList();
  }

  private OneOffReader reading(
      List<String> given, List<FileSpec> searched, List<FileSpec> descriptions) {
    return new OneOffReader(
        new ReadSettings(host(), ReadSettings.Mode.PARSE, ignoreOlder, null, Duration.ZERO),
        new TailSettings(searched, descriptions, maxFiles, 0),
        given.stream().filter(OneOffReader::isPipe).toList(),
        zone);
  }

  String host() {
    return hostName != null ? hostName : machineName();
  }

  static String machineName() {
    try {
      // InetAddress fails on a machine whose name does not resolve, so Linux is asked directly.
      Path kernel = Path.of("/proc/sys/kernel/hostname");
      return Files.exists(kernel)
          ? Files.readAllLines(kernel).get(0)
          : InetAddress.getLocalHost().getHostName();
    } catch (IOException e) {
      throw new Failure("cannot tell this machine's name: give --host-name", e);
    }
  }
}
