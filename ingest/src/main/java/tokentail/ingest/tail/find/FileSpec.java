package tokentail.ingest.tail.find;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.names.PodLogs;
import tokentail.ingest.pods.PodServer;
import tokentail.ingest.pods.PodWatch;
import tokentail.ingest.probe.ProbeUrl;
import tokentail.ingest.source.SourceConfig;

/** Where to look for logs, how to describe the servers that write them, and where to ask them. */
public record FileSpec(
    List<PathGlob> paths,
    List<PathGlob> exclude,
    SourceConfig config,
    @Nullable ProbeUrl probe,
    @Nullable PodWatch pods) {
  /** Paths of which the user says nothing more. */
  public static FileSpec of(List<PathGlob> paths, List<PathGlob> exclude, ZoneId zone) {
    return new FileSpec(paths, exclude, SourceConfig.plain(zone), null, null);
  }

  public FileSpec excluding(List<PathGlob> more) {
    return new FileSpec(
        paths, Stream.concat(exclude.stream(), more.stream()).toList(), config, probe, pods);
  }

  public boolean excludes(Path path) {
    return exclude.stream().anyMatch(pattern -> pattern.matches(path))
        || (pods != null
            && PodLogs.serverOf(path.toString())
                .filter(server -> !pods.servers().containsKey(server))
                .isPresent());
  }

  /** Whether its globs lead to a path, whichever pods there are. */
  public boolean covers(Path path) {
    return paths.stream().anyMatch(pattern -> pattern.matches(path))
        && exclude.stream().noneMatch(pattern -> pattern.matches(path));
  }

  /** The pod that writes a log, if the source selects pods. */
  public Optional<PodServer> podOf(Path path) {
    return pods == null
        ? Optional.empty()
        : PodLogs.serverOf(path.toString()).map(pods.servers()::get);
  }
}
