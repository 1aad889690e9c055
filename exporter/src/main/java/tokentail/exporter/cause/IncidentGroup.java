package tokentail.exporter.cause;

import java.util.List;
import java.util.Map;

/**
 * Incidents with one likely cause.
 *
 * @param incidents their ids, earliest first
 * @param shared what they have in common: a {@code host}, a {@code model} or a {@code version}
 */
public record IncidentGroup(List<String> incidents, Map<String, String> shared, String summary) {}
