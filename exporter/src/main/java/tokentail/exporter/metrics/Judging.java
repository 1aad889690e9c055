package tokentail.exporter.metrics;

import tokentail.exporter.incidents.Moment;
import tokentail.exporter.incidents.Objectives;
import tokentail.exporter.incidents.Peers;

/**
 * What a server needs in order to be judged at one moment.
 *
 * @param name the labels {@code host} and {@code server}
 * @param live false in a replay
 */
record Judging(
    Labels name,
    boolean live,
    Moment moment,
    long idleAfterMillis,
    Objectives objectives,
    Peers peers) {}
