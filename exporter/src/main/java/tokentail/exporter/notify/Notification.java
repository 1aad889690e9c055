package tokentail.exporter.notify;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;
import tokentail.exporter.pages.Terminal;

/**
 * One message, before it takes a receiver's form.
 *
 * @param thread ties a message that alerts have ended to the one that told of them
 * @param cause the sentence of their group, if they are one
 */
record Notification(boolean firing, String thread, List<Alert> alerts, @Nullable String cause) {
  private static final int MOST_LINES = 8;

  static Notification trial() {
    return new Notification(
        true,
        "trial",
        List.of(
            new Alert(
                "trial",
                "",
                0,
                "tokentail",
                Severity.INFO,
                "A trial message from tokentail",
                "Nothing is wrong",
                null)),
        null);
  }

  Severity severity() {
    return alerts.stream().map(Alert::severity).max(Comparator.naturalOrder()).orElseThrow();
  }

  /** The first line can stand alone. */
  String text() {
    String status = firing ? "" : "Resolved: ";
    if (alerts.size() == 1 && cause == null) {
      return status + line(alerts.get(0));
    }
    String more =
        alerts.size() > MOST_LINES ? "\nand " + (alerts.size() - MOST_LINES) + " more" : "";
    return status
        + Terminal.text(cause != null ? cause : Words.count(alerts.size(), "incident"))
        + "\n"
        + alerts.stream()
            .sorted(Comparator.comparing(Alert::severity).reversed())
            .limit(MOST_LINES)
            .map(this::line)
            .collect(Collectors.joining("\n"))
        + more;
  }

  private String line(Alert alert) {
    return Terminal.text(alert.title() + (firing ? ". " + alert.summary() : ""));
  }
}
