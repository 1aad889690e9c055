package tokentail.ingest.tail.read;

import io.micrometer.core.instrument.Clock;
import java.nio.ByteBuffer;
import tokentail.ingest.tail.report.Reporter;

/**
 * What the readers of all logs share.
 *
 * @param buffer its size bounds a log's turn
 * @param follows whether the agent keeps running, so that it can wait for bytes
 */
public record ReadContext(
    Clock clock, Reporter report, ByteBuffer buffer, MemoryBudget memory, boolean follows) {
  long now() {
    return clock.wallTime();
  }
}
