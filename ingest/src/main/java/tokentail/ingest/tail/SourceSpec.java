package tokentail.ingest.tail;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.tail.find.Search;
import tokentail.ingest.tail.find.ServerTemplate;

/**
 * A set of paths, and what the user says about the files there. The server, the model and label
 * values may contain {@code {name}} for what a path captured.
 *
 * @param bareUnitSeconds the unit of a {@code ttft} or {@code latency} whose name gives none
 */
public record SourceSpec(
    List<PathPattern> paths,
    List<PathPattern> exclude,
    @Nullable String server,
    @Nullable String model,
    Map<String, String> labels,
    ZoneId zone,
    double bareUnitSeconds) {

  /** Paths with no server name, model or labels, and with bare times in seconds. */
  public static SourceSpec of(List<PathPattern> paths, List<PathPattern> exclude, ZoneId zone) {
    return new SourceSpec(paths, exclude, null, null, Map.of(), zone, 1);
  }

  Search search() {
    return new Search(
        paths.stream().map(PathPattern::glob).toList(),
        exclude.stream().map(PathPattern::glob).toList(),
        new ServerTemplate(server, model, labels, zone, bareUnitSeconds));
  }
}
