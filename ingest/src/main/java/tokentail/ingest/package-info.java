/**
 * The agent: it reads logs and commits their events to Kafka, exactly once.
 *
 * <p>A {@code source} gives events and positions; {@code tail} is the source of files, and uses
 * {@code parse} to turn bytes into events, and {@code probe} to ask quiet servers whether they
 * live. {@code publish} commits both. {@link tokentail.ingest.Ingester} wires them together, with
 * two threads: the <b>pump</b> reads into one batch on the caller's thread, while the <b>worker</b>
 * commits the batch before it.
 */
package tokentail.ingest;
