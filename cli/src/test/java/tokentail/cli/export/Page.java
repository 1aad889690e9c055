package tokentail.cli.export;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** The samples of a scraped page, by series. A series that comes twice fails the test. */
record Page(Map<String, Double> samples) {
  static Page of(String text) {
    Map<String, Double> samples = new TreeMap<>();
    for (String line : text.lines().filter(line -> !line.startsWith("#")).toList()) {
      int space = line.lastIndexOf(' ');
      // simpleclient ends a list of labels with a comma, and OpenMetrics does not.
      String series = line.substring(0, space).replaceFirst(",}$", "}");
      if (samples.put(series, Double.valueOf(line.substring(space + 1))) != null) {
        throw new AssertionError("repeated: " + series);
      }
    }
    return new Page(samples);
  }

  /** The samples of one name whose labels hold all these texts. */
  Map<String, Double> select(String name, String... labels) {
    Map<String, Double> found = new TreeMap<>(samples);
    found
        .keySet()
        .removeIf(
            series ->
                !(series + "{").startsWith(name + "{")
                    || !Arrays.stream(labels).allMatch(series::contains));
    return found;
  }

  double sum(String name, String... labels) {
    return select(name, labels).values().stream().mapToDouble(value -> value).sum();
  }
}
