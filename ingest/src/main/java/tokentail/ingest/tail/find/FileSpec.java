package tokentail.ingest.tail.find;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.probe.ProbeUrl;
import tokentail.ingest.source.SourceConfig;

/** Where to look for logs, how to describe the servers that write them, and where to ask them. */
public record FileSpec(
    List<PathGlob> paths, List<PathGlob> exclude, SourceConfig config, @Nullable ProbeUrl probe) {
  /** Paths of which the user says nothing more. */
  public static FileSpec of(List<PathGlob> paths, List<PathGlob> exclude, ZoneId zone) {
    return new FileSpec(paths, exclude, SourceConfig.plain(zone), null);
  }

  public FileSpec excluding(List<PathGlob> more) {
    return new FileSpec(
        paths, Stream.concat(exclude.stream(), more.stream()).toList(), config, probe);
  }

  public boolean excludes(Path path) {
    return exclude.stream().anyMatch(pattern -> pattern.matches(path));
  }
}
