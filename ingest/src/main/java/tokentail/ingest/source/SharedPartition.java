package tokentail.ingest.source;

/**
 * A partition of a source topic, which agents hand over to one another.
 *
 * @param route decides, as a key would, which partition of the events topic gets its events. It is
 *     the same under every agent, so one exporter keeps its servers' state through a handover.
 * @param throughMillis every record from before this time has been read; 0 if not yet known
 */
public record SharedPartition(String route, long throughMillis) {}
