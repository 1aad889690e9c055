package tokentail.ingest.tail;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.PathGlob;

/** A claim on files, stored as {@code {"include":["/logs"],"exclude":[]}} for each set of paths. */
final class FileSourceClaim {
  /** A record must stay small, so a longer list of paths is widened to their folders. */
  private static final int MAX_PATHS = 1000;

  private FileSourceClaim() {}

  static List<JsonNode> of(List<FileSpec> sources) {
    return sources.stream().map(FileSourceClaim::of).toList();
  }

  private static JsonNode of(FileSpec source) {
    ObjectNode claim = JsonNodeFactory.instance.objectNode();
    texts(source.paths(), source.paths().size() > MAX_PATHS)
        .forEach(claim.putArray("include")::add);
    texts(source.exclude(), false).forEach(claim.putArray("exclude")::add);
    return claim;
  }

  private static List<String> texts(List<PathGlob> patterns, boolean widen) {
    return patterns.stream()
        .map(Object::toString)
        .map(path -> widen ? String.valueOf(Path.of(path).getParent()) : path)
        .distinct()
        .toList();
  }

  /** Scans the disk for the live paths of the logs that a claim covers. */
  static Set<Path> logs(List<JsonNode> claim) {
    return Tailer.logsOf(
        claim.stream()
            .map(
                paths ->
                    FileSpec.of(
                        patterns(paths.path("include")),
                        patterns(paths.path("exclude")),
                        ZoneOffset.UTC))
            .toList());
  }

  private static List<PathGlob> patterns(JsonNode texts) {
    return texts.valueStream().map(text -> new PathGlob(text.asText())).toList();
  }
}
