package tokentail.exporter.fleet;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.labels.LabelMatch;

/** Makes an entry of the objectives from only the keys that a test sets. */
final class Thresholds {
  Double slowRatio;
  Double minSpeedTps;
  Duration maxQueueWait;
  Duration maxTtft;
  List<String> peersBy;
  Set<IncidentKind> ignored;
  Instant until;

  static Objectives.Entry forAll(Consumer<Thresholds> keys) {
    return entry(LabelMatch.ANY, keys);
  }

  static Objectives.Entry where(String label, String value, Consumer<Thresholds> keys) {
    return entry(new LabelMatch(Map.of(label, value::equals)), keys);
  }

  private static Objectives.Entry entry(LabelMatch match, Consumer<Thresholds> keys) {
    Thresholds set = new Thresholds();
    keys.accept(set);
    return new Objectives.Entry(
        match,
        set.slowRatio,
        set.minSpeedTps,
        set.maxQueueWait,
        set.maxTtft,
        null,
        set.peersBy,
        set.ignored,
        null,
        null,
        set.until);
  }
}
