package tokentail.ingest.once;

import java.util.function.DoubleConsumer;

/** Turns bytes read, step by step, into a share that never goes back. */
final class ReadProgress {
  private final DoubleConsumer listener;
  private double finished;
  private double total;
  private double share;

  ReadProgress(DoubleConsumer listener) {
    this.listener = listener;
  }

  /** Says how many bytes are still to come. */
  void expect(long bytes) {
    total = finished + (double) bytes;
  }

  /** Says how far the current step has come. */
  void tell(double bytes) {
    share = Math.max(share, Math.min(1, (finished + bytes) / Math.max(1, total)));
    listener.accept(share);
  }

  /** Ends a step of this size. */
  void finish(double bytes) {
    finished += bytes;
  }
}
