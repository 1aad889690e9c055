package tokentail.ingest.publish;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import tokentail.events.PathStatus;

/** Decides which heartbeats carry the paths' statuses, which are far larger than all the rest. */
final class PathNews {
  private static final Duration FOR_COUNTS = Duration.ofSeconds(30);

  /** An exporter that starts with no state learns of a quiet host's paths within this time. */
  private static final Duration REPEAT = Duration.ofMinutes(2);

  private final Time time;
  private List<PathStatus> sent = List.of();
  private long sentAtNanos;

  /** It starts short, since the first counts are taken before the files have been read. */
  private Duration forCounts = Duration.ofSeconds(1);

  PathNews(Time time) {
    this.time = time;
  }

  /** The statuses if the next heartbeat is to carry them, or else none. */
  List<PathStatus> take(List<PathStatus> now) {
    if (problems(now).equals(problems(sent))
        && !time.hasPassed(now.equals(sent) ? REPEAT : forCounts, sentAtNanos)) {
      return List.of();
    }
    forCounts = Collections.min(List.of(forCounts.multipliedBy(2), FOR_COUNTS));
    sent = now;
    sentAtNanos = time.nanos();
    return now;
  }

  private static List<String> problems(List<PathStatus> paths) {
    return paths.stream().map(status -> status.problem() + " " + status.path()).toList();
  }
}
