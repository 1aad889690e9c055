package tokentail.exporter.fleet;

/**
 * How much of the two budgets that all servers share is in use. What every server has, its state
 * and one worker's load, belongs to neither: the limit on servers bounds that.
 */
final class Usage {
  /** A label set is one or two series, but its text takes as much memory as this many buckets. */
  static final int LABEL_SET = 5;

  /** The series of one benchmark, and the memory of its like runs. */
  static final int BENCHMARK = 100;

  /** So many rows of a result file count as one series. */
  static final int ROWS_PER_SERIES = 2;

  /** Series of HTTP paths, requests and benchmarks. */
  long series;

  /** Workers and models, beyond each server's first. */
  long workers;
}
