package tokentail.ingest.source;

/** Where a source is in one log. It describes the bytes that the log's session is being given. */
public interface LogCursor {
  /** The {@code file} of the events. */
  String file();

  /** What messages call the log. */
  default String name() {
    return file();
  }

  /** The start of a warning that input at this offset was skipped. */
  default String skippedAt(long offset) {
    return name() + ": skipped at byte " + offset;
  }

  /** Whether the text at this offset was already there when the log was first found. */
  boolean isHistory(long offset);

  /**
   * When the bytes were written, as nearly as the source knows. It dates lines that have no stamp.
   */
  long modifiedMillis();

  /** When the log was last written to, or 0 if the source cannot tell. */
  default long lastWriteMillis() {
    return modifiedMillis();
  }
}
