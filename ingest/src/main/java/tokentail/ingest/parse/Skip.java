package tokentail.ingest.parse;

import java.util.Locale;

/** Why input was dropped. */
public enum Skip {
  LINE_TOO_LONG("the line is longer than the limit of 16 MiB"),
  RECORD_TOO_LARGE("the record expands past the limit of 16 MiB"),
  DOCUMENT_TOO_LARGE(
      "the JSON document is past the limit of 512 MiB, or of about 250,000 requests"),
  TOO_DEEP("the JSON document is nested deeper than the limit of 200"),
  MALFORMED("the record is malformed"),
  CUT_OFF("the record is cut off"),
  LATE_REST("the line went on after it had been read as a whole record");

  private final String explanation;

  Skip(String explanation) {
    this.explanation = explanation;
  }

  /** The value of a metric's {@code reason} label. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** A clause for a warning, which names the limit if there is one. */
  public String explanation() {
    return explanation;
  }
}
