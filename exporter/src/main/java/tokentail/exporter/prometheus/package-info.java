/** The mapping from a view of the fleet to Prometheus' series, for scrapes and replays alike. */
@NullMarked
package tokentail.exporter.prometheus;

import org.jspecify.annotations.NullMarked;
