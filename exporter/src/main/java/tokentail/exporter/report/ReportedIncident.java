package tokentail.exporter.report;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.pages.IncidentRow;

/**
 * An incident with what it cost. What the log does not show is null.
 *
 * @param slowdown by what factor its requests took longer to decode
 * @param costSince where the range begins, if the incident began before it and the costs cover only
 *     the rest
 * @param line the number of its first line in its file
 */
public record ReportedIncident(
    @JsonUnwrapped IncidentRow row,
    @Nullable String model,
    @Nullable Long requestsAffected,
    @Nullable Long seconds,
    @Nullable Long lostTokens,
    @Nullable Double slowdown,
    @Nullable Instant costSince,
    @Nullable Long line) {}
