package tokentail.ingest.publish;

import tokentail.ingest.source.Format;

/**
 * Stored with every transaction. If the connection breaks before Kafka answers commit number 9, the
 * stored {@code sequence} is 9 if it took effect, and 8 if not. A sequence that keeps rising also
 * shows a rival that the owner is alive.
 */
record Progress(
    String owner,
    long sequence,
    long readThroughMillis,
    long lostBytes,
    long gaps,
    boolean stopped) {
  static final Format<Progress> FORMAT = Format.of("progress", Progress.class);
  static final Progress NONE = new Progress("", 0, 0, 0, 0, false);
}
