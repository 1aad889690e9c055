package tokentail.ingest.source;

import static java.util.Objects.requireNonNull;

import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.ParserSettings;
import tokentail.ingest.parse.own.SourceFormats;

/**
 * What the user says about the logs of a source, whatever its kind. With the path <code>
 * /logs/{job}.out</code>, the server <code>job-{job}</code> gives {@code /logs/41.out} the name
 * {@code job-41}. The model and label values are filled in likewise.
 *
 * @param zone the zone of stamps that name none
 * @param bareUnitSeconds the unit of a {@code ttft} or {@code latency} whose name gives none
 */
public record SourceConfig(
    @Nullable String server,
    @Nullable String model,
    Map<String, String> labels,
    ZoneId zone,
    double bareUnitSeconds,
    SourceFormats formats) {

  /** A source of which the user says nothing, as for a path on the command line. */
  public static SourceConfig plain(ZoneId zone) {
    return new SourceConfig(null, null, Map.of(), zone, 1, SourceFormats.NONE);
  }

  /** For a log that is no file. Its server has the default name unless the user chose one. */
  public ParserSettings parserSettings(
      String host, String defaultName, Map<String, String> captures) {
    String chosen = serverName(captures);
    return parserSettings(host, chosen == null ? defaultName : chosen, captures, 0);
  }

  public @Nullable String serverName(Map<String, String> captures) {
    return expand(server, captures);
  }

  /**
   * If all files are one server, like runs are sought in that server alone, and the depth is
   * dropped.
   */
  public ParserSettings parserSettings(
      String host, String serverName, Map<String, String> captures, int depth) {
    boolean oneName = server != null && server.equals(expand(server, captures));
    Map<String, String> all = new HashMap<>(captures);
    labels.forEach((name, value) -> all.put(name, requireNonNull(expand(value, captures))));
    return new ParserSettings(
        host,
        serverName,
        server != null,
        all,
        expand(model, captures),
        zone,
        bareUnitSeconds,
        oneName ? 0 : depth,
        formats);
  }

  private static @Nullable String expand(@Nullable String template, Map<String, String> captures) {
    if (template == null) {
      return null;
    }
    String text = template;
    for (Map.Entry<String, String> capture : captures.entrySet()) {
      text = text.replace("{" + capture.getKey() + "}", capture.getValue());
    }
    return text;
  }
}
