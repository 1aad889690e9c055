package tokentail.exporter.detect;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Follows one start, from its first line until the server shows that it serves. */
final class StartWatch {
  /**
   * Compiling can be silent for minutes. A start that shows nothing for longer has stopped making
   * progress.
   */
  private static final long QUIET_MILLIS = Duration.ofMinutes(10).toMillis();

  private final StampClock clock = new StampClock();
  private final long beganMillis;
  private Place lastProgress;

  @JsonCreator
  StartWatch(
      @JsonProperty("began_millis") long beganMillis,
      @JsonProperty("last_progress") Place lastProgress) {
    this.beganMillis = beganMillis;
    this.lastProgress = lastProgress;
  }

  void line(Place place, boolean progress, Moment moment) {
    clock.set(place.timeMillis(), moment.readAtMillis());
    lastProgress = progress ? place : lastProgress;
  }

  /** The incident, if the start is past its limit and makes no progress. */
  @Nullable StateIncident stuck(Moment moment, Duration limit) {
    long now = clock.now(moment.hostMillis());
    boolean stuck =
        now - beganMillis > limit.toMillis()
            && now - lastProgress.timeMillis() > Math.min(QUIET_MILLIS, limit.toMillis());
    return stuck ? StateIncident.stuckStarting(lastProgress, beganMillis, limit) : null;
  }
}
