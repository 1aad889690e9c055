package tokentail.ingest.source;

import org.jspecify.annotations.Nullable;

/**
 * Replaces a value that is stored for a log in one format. A null value removes it.
 *
 * @param name the value's name, by which a log can have many values in one format
 * @param lease null if the value belongs to this host. A log that has one must give a change with
 *     every batch of its events.
 */
public record PositionChange<T>(
    StoredFormat<T> format, String log, @Nullable T value, String name, @Nullable Lease lease) {
  /** This host's one value for the log. */
  public PositionChange(StoredFormat<T> format, String log, @Nullable T value) {
    this(format, log, value, log, null);
  }

  /** Whether it can no longer be committed, and nor can the events that led to it. */
  public boolean isVoid() {
    return lease != null && lease.hasEnded();
  }
}
