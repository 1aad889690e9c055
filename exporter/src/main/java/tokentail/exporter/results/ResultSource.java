package tokentail.exporter.results;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import tokentail.events.Source;

/**
 * The files among which like runs are sought.
 *
 * @param collection their folder or archive, or else the name of their one server
 */
public record ResultSource(String host, Map<String, String> labels, String collection) {
  static ResultSource of(Source file) {
    return new ResultSource(
        file.host(), file.labels(), requireNonNullElse(file.collection(), file.server()));
  }
}
