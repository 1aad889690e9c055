package tokentail.exporter.fleet;

import tokentail.exporter.detect.Criteria;
import tokentail.exporter.labels.Labels;

/**
 * Where a server stands in its fleet. It is worked out once, when the server is made, restored or
 * moved, and is not saved.
 *
 * @param source {@code host}, {@code server} and the source's own labels
 */
record Placement(
    Host host, String name, Labels source, Criteria criteria, ServerListener listener) {}
