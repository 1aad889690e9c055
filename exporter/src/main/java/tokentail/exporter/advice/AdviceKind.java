package tokentail.exporter.advice;

import java.util.Locale;

/** What can be worth changing. The weight says how much it usually brings. */
public enum AdviceKind {
  RUNNING_LIMIT(5),
  CACHE_TOO_SMALL(4),
  GRAPHS_OFF(2),
  GRAPHS_OUTGROWN(3),
  PREFIX_CACHE_OFF(1.5),
  PREFIX_CACHE_COLD(2),
  CPU_OFFLOAD(8),
  MODEL_RELOADS(4),
  PROMPTS_CUT(10),
  PROMPTS_REREAD(3),
  REQUESTS_REFUSED(5),
  ENDLESS_REQUEST(3),
  UNEVEN_LOAD(2),
  UNDERUSED(0.2);

  private final double weight;

  AdviceKind(double weight) {
    this.weight = weight;
  }

  double weight() {
    return weight;
  }

  /** The value of the {@code kind} label. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
