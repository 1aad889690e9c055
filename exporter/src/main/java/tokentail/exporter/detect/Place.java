package tokentail.exporter.detect;

/** A line of a log, and its time by its own stamp. */
public record Place(long timeMillis, String file, long offset) {}
