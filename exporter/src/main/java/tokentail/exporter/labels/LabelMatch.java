package tokentail.exporter.labels;

import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/** A test for the value of each of some labels. A label that a server lacks has the value "". */
public record LabelMatch(Map<String, Predicate<String>> tests) {
  public static final LabelMatch ANY = new LabelMatch(Map.of());

  public boolean test(Function<String, String> labels) {
    return tests.entrySet().stream()
        .allMatch(test -> test.getValue().test(labels.apply(test.getKey())));
  }
}
