package tokentail.exporter.detect;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a finding of enough signs in a row, and keeps it until enough steps in a row have none. */
final class Streak {
  private int signs;
  private int stepsWithout;
  private @Nullable Place onset;
  private @Nullable Finding finding;
  private long lastSignMillis;

  /** Notes a sign that lasted from a place until a time. The finding is made from the onset. */
  void sign(Place from, long untilMillis, int needed, Function<Place, Finding> verdict) {
    onset = onset == null ? from : onset;
    stepsWithout = 0;
    lastSignMillis = untilMillis;
    if (finding == null && ++signs >= needed) {
      finding = verdict.apply(onset);
    }
  }

  /** Notes that the trouble of its finding has gone on. */
  void prolong(long untilMillis) {
    stepsWithout = 0;
    lastSignMillis = untilMillis;
  }

  void noSign(int neededToEnd) {
    if (finding == null || ++stepsWithout >= neededToEnd) {
      reset();
    }
  }

  void reset() {
    signs = 0;
    stepsWithout = 0;
    onset = null;
    finding = null;
  }

  @Nullable Finding finding() {
    return finding;
  }

  /** When the trouble was last seen, which is its end once it is over. */
  long lastSignMillis() {
    return lastSignMillis;
  }
}
