package tokentail.exporter.consume;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.ClockSteps;
import tokentail.events.Heartbeat;

/**
 * Warns once of each agent whose clock is far from ours. A heartbeat that waited in Kafka is old
 * too, but a wrong clock is off by the same amount at the next heartbeat.
 */
final class AgentClocks {
  private static final Logger LOG = LoggerFactory.getLogger(AgentClocks.class);
  private static final long FAR_MILLIS = 5 * 60_000;
  private static final long SAME_MILLIS = 1_000;
  private static final long APART_MILLIS = 4_000;
  private static final int MOST_HOSTS = 20;

  private record Sample(long aheadMillis, long atMillis) {}

  private final Map<String, Sample> suspects = new HashMap<>();
  private final Set<String> warned = new HashSet<>();

  void heard(Heartbeat beat, long nowMillis) {
    long ahead = beat.timeMillis() - nowMillis;
    Sample before = suspects.remove(beat.host());
    if (Math.abs(ahead) < FAR_MILLIS
        || warned.contains(beat.host())
        || warned.size() + suspects.size() >= MOST_HOSTS) {
      return;
    }
    if (before == null
        || nowMillis - before.atMillis() < APART_MILLIS
        || Math.abs(ahead - before.aheadMillis()) > SAME_MILLIS) {
      suspects.put(beat.host(), new Sample(ahead, nowMillis));
      return;
    }
    warned.add(beat.host());
    LOG.warn(
        "The clock of host {} is {} this exporter's: set the one that is wrong. Servers' states do not depend on it",
        beat.host().replaceAll("\\p{Cc}", "?"),
        ClockSteps.inWords(ahead, "ahead of", "behind"));
  }
}
