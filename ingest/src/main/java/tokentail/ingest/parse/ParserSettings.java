package tokentail.ingest.parse;

import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.own.SourceFormats;

/**
 * What is known about a log before it is read.
 *
 * @param server the name to use unless a compose, kubectl or Ray prefix gives one
 * @param serverConfigured whether the user chose that name, which then beats any prefix
 * @param model used where the input names none
 * @param zone the zone of stamps that name none
 * @param bareUnitSeconds the unit of a bare {@code ttft} or {@code latency}: 1 or 0.001
 * @param depth the {@link tokentail.events.Source#depth} of the log's results
 */
public record ParserSettings(
    String host,
    String server,
    boolean serverConfigured,
    Map<String, String> labels,
    @Nullable String model,
    ZoneId zone,
    double bareUnitSeconds,
    int depth,
    SourceFormats formats) {

  /** The name of the server whose lines have this prefix, which may be empty. */
  public String serverName(String prefix) {
    return prefix.isEmpty() || serverConfigured ? server : prefix;
  }
}
