package tokentail.exporter.results;

import java.util.Map;

/**
 * The files among which like runs are sought.
 *
 * @param collection their folder or archive, or the name that the user gave them
 */
public record ResultSource(String host, Map<String, String> labels, String collection) {}
