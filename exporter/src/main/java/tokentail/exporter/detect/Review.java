package tokentail.exporter.detect;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of a detector: tells its parts the subject and the time, and takes their findings to the
 * ledger.
 */
interface Review {
  Subject subject();

  long readAtMillis();

  long hostMillis();

  long ownMillis();

  /** The incident is open while any of the streaks has a finding. */
  void report(IncidentKind kind, @Nullable String worker, List<Streak> streaks);

  /** As {@link #report}, for the one kind that both a worker and the server's requests can show. */
  void reportOverload(@Nullable String worker, List<Streak> streaks);
}
