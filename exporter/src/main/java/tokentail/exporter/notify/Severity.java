package tokentail.exporter.notify;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How urgent an alert is, least first. */
public enum Severity {
  INFO,
  WARNING,
  CRITICAL;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
