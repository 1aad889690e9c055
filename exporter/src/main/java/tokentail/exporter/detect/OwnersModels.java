package tokentail.exporter.detect;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.labels.Pod;

/**
 * The model that the pods of each Deployment or the like have named, for a pod whose start is no
 * longer in its log.
 */
public final class OwnersModels {
  /**
   * While pods name two models within this time, a rollout is changing it, and neither can be
   * assumed.
   */
  private static final long CHANGING_MILLIS = Duration.ofMinutes(10).toMillis();

  private static final long KEPT_MILLIS = Duration.ofDays(1).toMillis();

  private record Named(String model, long atMillis, long unsureUntilMillis) {}

  private final Map<List<String>, Named> owners = new HashMap<>();

  OwnersModels() {}

  public void note(Pod pod, String model, long nowMillis) {
    List<String> owner = key(pod);
    if (owner != null) {
      Named before = owners.get(owner);
      long unsureUntil =
          before == null
              ? 0
              : before.model().equals(model)
                  ? before.unsureUntilMillis()
                  : nowMillis + CHANGING_MILLIS;
      owners.put(owner, new Named(model, nowMillis, unsureUntil));
    }
  }

  public @Nullable String of(Pod pod, long nowMillis) {
    Named named = owners.get(key(pod));
    return named == null || nowMillis < named.unsureUntilMillis() ? null : named.model();
  }

  void sweep(long nowMillis) {
    owners.values().removeIf(named -> nowMillis - named.atMillis() > KEPT_MILLIS);
  }

  private static @Nullable List<String> key(Pod pod) {
    String owner = pod.owner();
    return owner == null ? null : List.of(pod.namespace(), owner, pod.container());
  }
}
