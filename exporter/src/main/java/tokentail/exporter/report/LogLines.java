package tokentail.exporter.report;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import tokentail.events.Source;
import tokentail.exporter.detect.Place;
import tokentail.exporter.labels.LabelText;

/** Finds the file and the line at which an incident began. */
final class LogLines {
  private final Map<String, String> paths = new HashMap<>();
  private final BiFunction<String, Long, @Nullable Long> lineAt;

  LogLines(Set<Source> sources, BiFunction<String, Long, @Nullable Long> lineAt) {
    this.lineAt = lineAt;
    sources.forEach(source -> paths.put(LabelText.value(source.file()), source.file()));
  }

  /** An incident names its file as a label does, which cuts a long path short. */
  Place withWholePath(Place place) {
    return new Place(
        place.timeMillis(), paths.getOrDefault(place.file(), place.file()), place.offset());
  }

  @Nullable Long numberOf(Place place) {
    return lineAt.apply(place.file(), place.offset());
  }
}
