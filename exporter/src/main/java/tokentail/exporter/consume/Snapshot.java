package tokentail.exporter.consume;

/**
 * A partition's fleet as it was after every record before {@code offset}.
 *
 * @param partitionCount how many partitions the topic had when this state began
 * @param version of the format that {@code fleet} is in
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Snapshot(
    int partition,
    long offset,
    long savedAtMillis,
    int partitionCount,
    int version,
    byte[] fleet) {}
