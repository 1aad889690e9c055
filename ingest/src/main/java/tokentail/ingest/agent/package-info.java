/**
 * The agent: it reads a source and commits its events to Kafka, exactly once.
 *
 * <p>{@link tokentail.ingest.agent.Ingester} has two threads. The <b>pump</b> reads into one batch
 * on the caller's thread, while a second thread commits the batch before it.
 */
@NullMarked
package tokentail.ingest.agent;

import org.jspecify.annotations.NullMarked;
