package tokentail.exporter.cause;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.detect.Incident;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.story.Start;

/**
 * A server among which causes are sought.
 *
 * @param source its host, its name and its source's labels
 * @param starts oldest first
 */
public record Suspect(
    Labels source, @Nullable String model, List<Start> starts, List<Incident> incidents) {
  String machine() {
    return MachineFault.machineOf(source);
  }
}
