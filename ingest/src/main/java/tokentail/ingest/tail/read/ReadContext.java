package tokentail.ingest.tail.read;

import java.nio.ByteBuffer;
import tokentail.ingest.source.Reporter;
import tokentail.ingest.source.SourceContext;

/**
 * What the readers of all logs share.
 *
 * @param buffer its size bounds a log's turn
 */
public record ReadContext(SourceContext source, ByteBuffer buffer, RecordBudget memory) {
  Reporter report() {
    return source.report();
  }

  /** Whether the agent keeps running, so that it can wait for bytes. */
  boolean follows() {
    return source.follows();
  }

  long now() {
    return source.clock().wallTime();
  }
}
