package tokentail.ingest.source;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import tokentail.events.Behind;

/**
 * Gathers how far each of a source's logs has been read. Those that are well behind are named, so
 * that time goes on for the servers of the others.
 */
public final class ReadThroughTimes {
  private final long namedBeforeMillis;
  private final Map<String, Long> named = new HashMap<>();
  private long earliestMillis;
  private long othersMillis;

  /**
   * No log counts as read past {@code latestMillis}. One within the tolerance of that is not named.
   */
  public ReadThroughTimes(long latestMillis, long toleranceMillis) {
    namedBeforeMillis = latestMillis - toleranceMillis;
    earliestMillis = latestMillis;
    othersMillis = latestMillis;
  }

  /** Adds a log, with the {@linkplain Behind#selector selectors} of its servers. */
  public void add(long throughMillis, Supplier<List<String>> selectors) {
    earliestMillis = Math.min(earliestMillis, throughMillis);
    if (throughMillis >= namedBeforeMillis) {
      othersMillis = Math.min(othersMillis, throughMillis);
    } else if (named.size() <= Behind.MOST_SELECTORS) {
      selectors.get().forEach(selector -> named.merge(selector, throughMillis, Math::min));
    } else {
      // A heartbeat has no room for more names, as just after a start.
      othersMillis = Math.min(othersMillis, throughMillis);
    }
  }

  /** Every line written before this time has been read, in every log. */
  public long earliestMillis() {
    return earliestMillis;
  }

  public Behind behind() {
    return new Behind(othersMillis, named);
  }
}
