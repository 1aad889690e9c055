package tokentail.ingest.tail.read;

/** What came of reading one buffer. */
public enum ReadOutcome {
  /** There is more to read at once. */
  MORE,
  /** All that is on disk has been read. */
  END,
  /** The next bytes are not ready, as in an archive that is still being written. */
  WAIT,
  /** The file is closed or has other text in it, so a survey has to find the generation. */
  REPLACED
}
