package tokentail.ingest.publish;

/** A transaction was not committed, because one of its leases has ended. */
final class LeaseEnded extends RuntimeException {
  LeaseEnded() {
    super(null, null, false, false);
  }
}
