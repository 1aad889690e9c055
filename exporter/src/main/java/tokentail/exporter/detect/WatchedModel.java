package tokentail.exporter.detect;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;
import tokentail.events.Lifecycle;

/** What a {@link ProcessWatch} needs of each model that its server has run. */
public interface WatchedModel {
  Detector detector();

  Subject subject();

  EngineKind engine();

  /** The first of its workers that passes the test, or null. */
  @Nullable StallWatch findWorker(Predicate<StallWatch> test);

  /** The stamp of its latest batch line. */
  long lastBatchMillis();

  /** Forgets the load of a process that is gone. */
  void restart();

  /** Says that a pause has ended, so that the silence in it counts for nothing. */
  void resume(Place place, long atMillis);

  void countCrash(Lifecycle.Reason reason);

  void uncountCrash(Lifecycle.Reason reason);
}
