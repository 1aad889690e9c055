package tokentail.exporter.compare;

import java.util.List;

/**
 * Like runs, or the logs of like servers, on both sides.
 *
 * @param notes whole sentences on what differs between them, and on how much there was to compare
 */
record Pair(String name, List<String> notes, List<Change> changes) {}
