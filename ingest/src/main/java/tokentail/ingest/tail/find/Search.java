package tokentail.ingest.tail.find;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.probe.ProbeUrl;

/** Where to look for logs, how to describe the servers that write them, and where to ask them. */
public record Search(
    List<PathGlob> paths,
    List<PathGlob> exclude,
    ServerTemplate template,
    @Nullable ProbeUrl probe) {
  public boolean excludes(Path path) {
    return exclude.stream().anyMatch(pattern -> pattern.matches(path));
  }
}
