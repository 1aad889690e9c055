/**
 * Feeds the fleet from Kafka, and saves its state there.
 *
 * <p>A <i>shard</i> is the part of the fleet whose hosts write to one partition. A <i>snapshot</i>
 * is a shard's state with the offset that it reflects. A shard is <i>shown</i> on the pages once it
 * has read up to where its partition ended when it was loaded.
 */
package tokentail.exporter.consume;
