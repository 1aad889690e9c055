package tokentail.exporter.detect;

import java.util.Map;
import tokentail.events.text.Words;

/**
 * A judgement that something is wrong.
 *
 * @param onset its first sign
 * @param summary one plain sentence, with no text from the log
 * @param figures the numbers in the summary, by name
 */
public record Finding(Place onset, String summary, Map<String, Double> figures) {
  /** {@code whoseSpeed} ends the sentence, and says where the speed that was due comes from. */
  static Finding ofSpeed(
      Work.Measure measure, double got, double due, Place onset, String whoseSpeed) {
    String unit = measure == Work.Measure.PROMPTS ? "prompt tokens/s" : "tokens/s a request";
    return new Finding(
        onset,
        "%s %s since %s, where %s %s"
            .formatted(
                Words.amount(got),
                unit,
                Words.time(onset.timeMillis()),
                Words.amount(due),
                whoseSpeed),
        Map.of("speed_tps", got, "expected_tps", due, "ratio", got / due));
  }
}
