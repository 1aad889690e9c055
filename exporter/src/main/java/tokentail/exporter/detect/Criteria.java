package tokentail.exporter.detect;

/**
 * What all the servers of a fleet are judged by.
 *
 * @param idleAfterMillis the least quiet after which a server is idle or stalled
 */
public record Criteria(long idleAfterMillis, Objectives objectives, Peers peers) {}
