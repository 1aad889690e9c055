package tokentail.ingest.source;

import org.jspecify.annotations.Nullable;

/** Replaces the value that is stored for a log in one format. A null value removes it. */
public record PositionChange<T>(Format<T> format, String log, @Nullable T value) {}
