package tokentail.exporter.notify;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;

/**
 * An incident, or a silent agent, as a receiver hears of it. It is stored with what was sent.
 *
 * @param subject identifies its server or agent
 * @param partition of the events topic. The exporter that holds it sends the alert
 * @param title such as "chat on gpu-7: crashed"
 * @param incident as in a report's JSON. Null for an agent
 */
record Alert(
    String id,
    String subject,
    int partition,
    String host,
    Severity severity,
    String title,
    String summary,
    @Nullable ObjectNode incident) {
  /** The same for each incident of one kind on one server. */
  String trouble() {
    return subject + " " + title;
  }

  Alert with(@Nullable ObjectNode latest) {
    return new Alert(id, subject, partition, host, severity, title, summary, latest);
  }
}
