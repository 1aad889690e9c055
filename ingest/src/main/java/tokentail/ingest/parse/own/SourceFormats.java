package tokentail.ingest.parse.own;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.results.Formats;

/** What a source's {@code format} and {@code origin} say. All its logs share one instance. */
public final class SourceFormats {
  /** The built-in formats alone, whose request records are a benchmark's. */
  public static final SourceFormats NONE = new SourceFormats(List.of(), false);

  /** Where a JSON logger puts the line that a format may describe. */
  static final JsonPath MESSAGE = JsonPath.of("message|msg", JsonPath.Keep.MESSAGE);

  final List<OwnFormat> formats;
  private final boolean live;
  private final List<JsonPath> paths = new ArrayList<>();
  private final Map<Schema, Schema> schemas = new ConcurrentHashMap<>();

  /**
   * Throws {@link IllegalArgumentException} if a key cannot be read beside the built-in formats'.
   *
   * @param live whether request records are a server's traffic
   */
  public SourceFormats(List<OwnFormat> formats, boolean live) {
    this.formats = List.copyOf(formats);
    this.live = live;
    for (OwnFormat format : formats) {
      if (format.notation instanceof JsonKeys json) {
        paths.addAll(json.paths());
      }
    }
    if (!formats.isEmpty()) {
      Schema.of(Formats.jsonPaths()).with(paths);
    }
  }

  public boolean live() {
    return live;
  }

  /** A schema that also keeps what these formats read. */
  public Schema addTo(Schema builtIn) {
    return formats.isEmpty()
        ? builtIn
        : schemas.computeIfAbsent(builtIn, base -> base.with(paths).with(List.of(MESSAGE)));
  }
}
