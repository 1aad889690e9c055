package tokentail.exporter.report;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.pages.IncidentRow;

/**
 * An incident with what it cost. What the log does not show is null.
 *
 * @param line the number of its first line in its file
 */
public record ReportedIncident(
    @JsonUnwrapped IncidentRow row,
    @Nullable String model,
    @Nullable Long requestsAffected,
    @Nullable Long seconds,
    @Nullable Long lostTokens,
    @Nullable Long line) {}
