package tokentail.ingest.probe;

/** What the probe needs to know of a log as it is read. */
public interface ProbedLog {
  /** The path at which it is written. */
  String file();

  /** The size of that file. */
  long size();

  /** When that file was last written. */
  long modifiedMillis();

  /**
   * Every line written before this time has been parsed. It is 0 while the file is unreadable or
   * missing.
   */
  long certainThroughMillis();
}
