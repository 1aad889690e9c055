package tokentail.exporter.results;

/**
 * One figure of a run, such as its output rate or the p95 of its TTFT. A rate has "" for a
 * statistic.
 */
public record Measure(Quantity quantity, String statistic) {
  public static Measure of(Quantity rate) {
    return new Measure(rate, "");
  }

  public String title() {
    return (quantity.title() + " " + statistic).strip();
  }

  /** Such as {@code ttft_p95}. */
  public String key() {
    return statistic.isEmpty() ? quantity.toString() : quantity + "_" + statistic;
  }
}
