package tokentail.exporter.fleet;

import org.jspecify.annotations.Nullable;
import tokentail.exporter.story.Column;

/** What is counted of a server's work. */
public enum Tallied {
  REQUESTS(Column.REQUESTS),
  FAILED_REQUESTS(Column.FAILED_REQUESTS),
  GENERATED_TOKENS(Column.TOKENS),
  /** With those from the cache. */
  PROMPT_TOKENS(null),
  CACHED_TOKENS(null);

  /** Its column in a story, if it has one. */
  final @Nullable Column column;

  Tallied(@Nullable Column column) {
    this.column = column;
  }
}
