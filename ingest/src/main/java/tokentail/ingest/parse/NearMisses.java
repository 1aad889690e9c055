package tokentail.ingest.parse;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.engine.Servers;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.text.Line;

/** Says why a record that gave nothing may have been meant to. No reason quotes the record. */
final class NearMisses {
  private static final Pattern FIGURE =
      Pattern.compile(
          "ttft|latenc|duration|elapsed|token|throughput|_time|tps", Pattern.CASE_INSENSITIVE);

  private NearMisses() {}

  static @Nullable String of(Line line) {
    return Servers.looksLikeStatistics(line)
        ? "it looks like statistics, in a form that is not known"
        : null;
  }

  static @Nullable String of(Json record) {
    return record.topLevelNumbers().keySet().stream().anyMatch(key -> FIGURE.matcher(key).find())
        ? "it is JSON with times or token counts, but a request needs a TTFT, or a duration and a"
            + " completion count, under keys that docs/formats.md lists"
        : null;
  }
}
