package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.HttpRequest;
import tokentail.events.Pause;

/**
 * Whether one server is paused or asleep, by the requests for that which it has answered. Training
 * frameworks often do both, and undo them one at a time.
 */
final class PauseReader {
  private static final Set<String> PAUSES = Set.of("/pause", "/pause_generation");
  private static final Set<String> RESUMES = Set.of("/resume", "/continue_generation");
  private static final Set<String> SLEEPS =
      Set.of("/sleep", "/release_memory_occupation", "/release_kv_cache_memory");
  private static final Set<String> WAKES = Set.of("/wake_up", "/resume_memory_occupation");

  /** vLLM's next statistics still show the work from before a pause. */
  private static final long LAST_LINES_MILLIS = 30_000;

  private boolean paused;
  private boolean asleep;
  private long sinceMillis;

  boolean rests() {
    return paused || asleep;
  }

  /** The change that an answered request makes, if any. */
  @Nullable Pause answered(HttpRequest http, long millis) {
    if (http.status() / 100 != 2 || http.method().equals("OPTIONS")) {
      return null;
    }
    String path = http.path();
    return change(
        PAUSES.contains(path) || (paused && !RESUMES.contains(path)),
        SLEEPS.contains(path) || (asleep && !WAKES.contains(path)),
        millis);
  }

  /** For a server that says itself when it falls asleep and wakes. */
  @Nullable Pause sleeps(boolean now, long millis) {
    return change(paused, now, millis);
  }

  /**
   * Decoding well after a pause began shows that it has ended, though the log did not say so. A
   * prefill line does not, since a sleeping SGLang prints one for each health check.
   */
  @Nullable Pause works(Body body, long millis) {
    boolean tokens =
        rests()
            && body instanceof DecodeBatch line
            && line.generationTps() != null
            && line.generationTps() > 0;
    return tokens && millis > sinceMillis + LAST_LINES_MILLIS ? change(false, false, millis) : null;
  }

  /** A pause ends with its process. */
  void forget() {
    paused = false;
    asleep = false;
  }

  private @Nullable Pause change(boolean nowPaused, boolean nowAsleep, long millis) {
    boolean before = rests();
    paused = nowPaused;
    asleep = nowAsleep;
    if (rests() == before) {
      return null;
    }
    sinceMillis = millis;
    return new Pause(rests());
  }

  void save(ObjectNode saved) {
    if (rests()) {
      saved.putObject("rest").put("paused", paused).put("asleep", asleep).put("since", sinceMillis);
    }
  }

  void restore(JsonNode saved) {
    paused = saved.path("rest").path("paused").asBoolean();
    asleep = saved.path("rest").path("asleep").asBoolean();
    sinceMillis = saved.path("rest").path("since").asLong();
  }
}
