package tokentail.exporter.detect;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.Unrecognised;
import tokentail.events.text.Words;

/** Notices that a log which gave records goes on growing, and gives none where it should. */
final class FormatWatch {
  private static final long ANSWERING_MILLIS = Duration.ofMinutes(5).toMillis();
  private static final int LEAST_ANSWERS = 20;

  /** After this long without a sign, the log is simply quiet. */
  private static final long KEPT_MILLIS = Duration.ofMinutes(15).toMillis();

  private final StampClock clock = new StampClock();
  private final Streak streak = new Streak();
  private boolean gaveBatches;
  private @Nullable Place firstAnswer;
  private long answers;

  Streak streak() {
    return streak;
  }

  boolean gaveBatches() {
    return gaveBatches;
  }

  /** The parser has met lines that look like statistics, and cannot read them. */
  void unreadLines(Unrecognised lines, Place place, long readAtMillis) {
    clock.set(place.timeMillis(), readAtMillis);
    streak.sign(
        place,
        place.timeMillis(),
        1,
        onset ->
            new Finding(
                onset,
                "Since %s the log has had lines that look like statistics, in a form that tokentail cannot read"
                    .formatted(Words.time(onset.timeMillis())),
                Map.of("lines", (double) lines.lines())));
  }

  /**
   * The server has answered a request to generate, for which it should have printed batch lines.
   */
  void answer(Place place, long readAtMillis) {
    expire(place.timeMillis());
    clock.set(place.timeMillis(), readAtMillis);
    firstAnswer = firstAnswer == null ? place : firstAnswer;
    if (gaveBatches
        && ++answers >= LEAST_ANSWERS
        && place.timeMillis() - firstAnswer.timeMillis() >= ANSWERING_MILLIS) {
      streak.sign(
          firstAnswer,
          place.timeMillis(),
          1,
          onset ->
              new Finding(
                  onset,
                  "The server has answered %s requests since %s, and printed no batch line that tokentail can read"
                      .formatted(Words.amount((double) answers), Words.time(onset.timeMillis())),
                  Map.of("requests", (double) answers)));
    }
  }

  /** Prefill lines show that batch lines are printed, but not that decode lines can be read. */
  void prefillLine() {
    gaveBatches = true;
    firstAnswer = null;
    answers = 0;
  }

  void decodeLine() {
    gaveBatches = true;
    reset();
  }

  void review(long hostMillis) {
    expire(clock.now(hostMillis));
  }

  private void expire(long nowMillis) {
    if (streak.finding() != null && nowMillis - streak.lastSignMillis() > KEPT_MILLIS) {
      reset();
    }
  }

  void reset() {
    firstAnswer = null;
    answers = 0;
    streak.reset();
  }
}
