package tokentail.exporter.results;

import java.util.Map;

/**
 * The files among which like runs are sought.
 *
 * @param collection their folder or archive, or else the name of their one server
 */
public record ResultSource(String host, Map<String, String> labels, String collection) {}
