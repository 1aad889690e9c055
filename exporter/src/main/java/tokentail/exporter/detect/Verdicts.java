package tokentail.exporter.detect;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a detector holds at one moment.
 *
 * @param open worst first
 * @param ended the last few, oldest first
 * @param counts how many incidents there have been, by the text of their kind
 * @param recentCrash the latest crash, if it is over but began in the last ten minutes
 */
public record Verdicts(
    List<Incident> open,
    List<Incident> ended,
    Map<String, Long> counts,
    @Nullable Incident recentCrash,
    List<Speed> speeds) {

  /**
   * A worker's speed in its latest window, against what it should be.
   *
   * @param expectedTps tokens a second for each request; null while it does little but read prompts
   */
  public record Speed(@Nullable String worker, @Nullable Double expectedTps, double ratio) {}

  /** The same, with the speeds of only some workers. */
  public Verdicts withSpeedsOf(Predicate<@Nullable String> worker) {
    return new Verdicts(
        open,
        ended,
        counts,
        recentCrash,
        speeds.stream().filter(speed -> worker.test(speed.worker())).toList());
  }

  /** The same history, for a server of whose present nothing is known but these incidents. */
  public Verdicts pastAnd(Predicate<Incident> known) {
    return new Verdicts(open.stream().filter(known).toList(), ended, counts, null, List.of());
  }
}
