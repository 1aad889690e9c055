package tokentail.ingest.parse;

import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;

/** Receives what a {@link LogParser} finds. */
public interface ParserSink {
  /** For a parser that is only asked about its state. */
  ParserSink NONE =
      new ParserSink() {
        @Override
        public void event(Observation event) {}

        @Override
        public void lines(long read, long recognised) {}

        @Override
        public void skipped(Skip reason, long offset) {}

        @Override
        public void advice(String message) {}
      };

  /** An event, not yet marked as backfill. */
  void event(Observation event);

  /** Adds to the counts of lines. A JSON value counts as one line. */
  void lines(long read, long recognised);

  /** The lines so far show which engine writes them, even if none is a record yet. */
  default void engineKnown(@Nullable String engine) {}

  /** A line came in this wrapper, such as {@code syslog}. It is said for every such line. */
  default void wrapper(String name) {}

  /** Whether to call {@link #nearMiss} and {@link #server}, which takes time. */
  default boolean explains() {
    return false;
  }

  /** The record at this offset looks like one that is read, and gave nothing. */
  default void nearMiss(String reason, long offset) {}

  /** The lines have shown this server's engine. The node can be empty. */
  default void server(String name, String node, String engine) {}

  /** Input at this offset of the current file was dropped. */
  void skipped(Skip reason, long offset);

  /** Something that hides records from us, with its cure. Each message comes once per log. */
  void advice(String message);
}
