package tokentail.ingest.publish;

import org.jspecify.annotations.Nullable;

/**
 * An encoded event on its way to Kafka.
 *
 * @param route a {@linkplain tokentail.ingest.source.SharedPartition#route route}, or null for the
 *     host's own partition
 */
@SuppressWarnings("ArrayRecordComponent") // Records are never compared.
record EventRecord(byte[] json, @Nullable String route) {}
