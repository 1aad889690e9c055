package tokentail.ingest.tail;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.own.SourceFormats;
import tokentail.ingest.probe.ProbeUrl;
import tokentail.ingest.tail.find.Search;
import tokentail.ingest.tail.find.ServerTemplate;

/**
 * A set of paths, and what the user says about the files there. The server, the model, the probe
 * and label values may contain {@code {name}} for what a path captured.
 *
 * @param bareUnitSeconds the unit of a {@code ttft} or {@code latency} whose name gives none
 * @param probe the URL at which a server whose log is quiet is asked whether it lives
 */
public record SourceSpec(
    List<PathPattern> paths,
    List<PathPattern> exclude,
    @Nullable String server,
    @Nullable String model,
    Map<String, String> labels,
    ZoneId zone,
    double bareUnitSeconds,
    @Nullable String probe,
    SourceFormats formats) {

  /** Throws {@link IllegalArgumentException} if the probe is not a server's address. */
  public SourceSpec {
    probeUrl(probe);
  }

  /** A source in the built-in formats. */
  public SourceSpec(
      List<PathPattern> paths,
      List<PathPattern> exclude,
      @Nullable String server,
      @Nullable String model,
      Map<String, String> labels,
      ZoneId zone,
      double bareUnitSeconds,
      @Nullable String probe) {
    this(paths, exclude, server, model, labels, zone, bareUnitSeconds, probe, SourceFormats.NONE);
  }

  /** A source with no probe. */
  public SourceSpec(
      List<PathPattern> paths,
      List<PathPattern> exclude,
      @Nullable String server,
      @Nullable String model,
      Map<String, String> labels,
      ZoneId zone,
      double bareUnitSeconds) {
    this(paths, exclude, server, model, labels, zone, bareUnitSeconds, null);
  }

  /** Paths with no server name, model or labels, and with bare times in seconds. */
  public static SourceSpec of(List<PathPattern> paths, List<PathPattern> exclude, ZoneId zone) {
    return new SourceSpec(paths, exclude, null, null, Map.of(), zone, 1);
  }

  public Search search() {
    return new Search(
        paths.stream().map(PathPattern::glob).toList(),
        exclude.stream().map(PathPattern::glob).toList(),
        new ServerTemplate(server, model, labels, zone, bareUnitSeconds, formats),
        probeUrl(probe));
  }

  private static @Nullable ProbeUrl probeUrl(@Nullable String text) {
    return text == null ? null : new ProbeUrl(text);
  }
}
