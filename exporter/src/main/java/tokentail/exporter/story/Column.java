package tokentail.exporter.story;

/** A figure of a point. Points are stored by position, so a change needs a migration. */
public enum Column {
  PEAK_THROUGHPUT(Merge.MAX),
  THROUGHPUT(Merge.MEAN),
  SPEED(Merge.MEAN),
  EXPECTED_SPEED(Merge.MEAN),
  RUNNING(Merge.MAX),
  QUEUED(Merge.MAX),
  TOKEN_USAGE(Merge.MAX),
  TOKENS(Merge.SUM),
  REQUESTS(Merge.SUM),
  FAILED_REQUESTS(Merge.SUM);

  private enum Merge {
    MAX,
    MEAN,
    SUM
  }

  static final Column[] ALL = values();

  private final Merge merge;

  Column(Merge merge) {
    this.merge = merge;
  }

  @SuppressWarnings("EnumOrdinal") // The order is the stored format.
  int position() {
    return ordinal();
  }

  /** Joins a value to what {@code count} earlier ones gave. NaN stands for no value. */
  double join(double earlier, int count, double value) {
    if (Double.isNaN(earlier) || Double.isNaN(value)) {
      return Double.isNaN(value) ? earlier : value;
    }
    return switch (merge) {
      case MAX -> Math.max(earlier, value);
      case MEAN -> earlier + (value - earlier) / (count + 1);
      case SUM -> earlier + value;
    };
  }
}
