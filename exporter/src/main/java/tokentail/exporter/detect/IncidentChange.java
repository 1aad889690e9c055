package tokentail.exporter.detect;

/**
 * What has become of an incident. Each one that opens has exactly one of the other three changes
 * later.
 */
public enum IncidentChange {
  OPENED,
  ENDED,
  /**
   * It has proved to be none, as when a server goes on working after a line that told of its crash.
   */
  WITHDRAWN,
  /** Its server is no longer watched, so nothing will show how it ends. */
  ABANDONED
}
