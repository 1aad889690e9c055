package tokentail.exporter.story;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One start of a server, with the version and the capacity settings that its log gave. */
public record Start(
    long timeMillis,
    @Nullable String model,
    @Nullable String version,
    Map<String, Double> settings) {}
