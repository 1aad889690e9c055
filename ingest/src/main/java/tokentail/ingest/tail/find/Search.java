package tokentail.ingest.tail.find;

import java.nio.file.Path;
import java.util.List;

/** Where to look for logs, and how to describe the servers that write them. */
public record Search(List<PathGlob> paths, List<PathGlob> exclude, ServerTemplate template) {
  public boolean excludes(Path path) {
    return exclude.stream().anyMatch(pattern -> pattern.matches(path));
  }
}
