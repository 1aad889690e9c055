package tokentail.exporter.notify;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.Locale;
import tokentail.events.WebRequests;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.pages.Terminal;

/** The form in which a receiver takes a message. */
public enum ReceiverFormat {
  WEBHOOK,
  SLACK,
  NTFY,
  PAGERDUTY;

  private static final int SLACK_CHARACTERS = 3000;

  /**
   * A character takes at most three bytes, and ntfy makes an attachment of a message over 4,096.
   */
  private static final int NTFY_CHARACTERS = 1300;

  private static final int PAGERDUTY_CHARACTERS = 1024;

  /** The form of a well-known host, and else a webhook's. */
  public static ReceiverFormat usualFor(URI url) {
    return switch (url.getHost()) {
      case "hooks.slack.com" -> SLACK;
      case "ntfy.sh" -> NTFY;
      case "events.pagerduty.com", "events.eu.pagerduty.com" -> PAGERDUTY;
      default -> WEBHOOK;
    };
  }

  HttpRequest request(Receiver to, Notification message, String pageUrl) {
    HttpRequest.Builder request =
        WebRequests.to(to.url())
            .header(
                "Content-Type", this == NTFY ? "text/plain; charset=utf-8" : "application/json");
    String body =
        switch (this) {
          case WEBHOOK -> webhook(message, pageUrl);
          case SLACK -> slack(message, pageUrl);
          case PAGERDUTY -> pagerDuty(message, requireNonNull(to.routingKey()), pageUrl);
          case NTFY -> {
            request
                .header(
                    "Title", "tokentail: " + (message.firing() ? message.severity() : "resolved"))
                .header("Click", pageUrl)
                .header(
                    "Priority",
                    message.firing() && message.severity() == Severity.CRITICAL ? "5" : "3");
            yield Terminal.cut(message.text(), NTFY_CHARACTERS);
          }
        };
    return request.POST(HttpRequest.BodyPublishers.ofString(body)).build();
  }

  private static String webhook(Notification message, String pageUrl) {
    ObjectNode json =
        PageJson.object()
            .put("v", 1)
            .put("status", message.firing() ? "firing" : "resolved")
            .put("severity", message.severity().toString())
            .put("text", withoutMentions(message.text()))
            .put("url", pageUrl);
    ArrayNode incidents = json.putArray("incidents");
    for (Alert alert : message.alerts()) {
      if (alert.incident() != null) {
        incidents.add(alert.incident());
      } else if (!alert.subject().isEmpty()) {
        json.withArrayProperty("silent_agents").add(alert.host());
      }
    }
    return json.toString();
  }

  /**
   * Many chats show a webhook's {@code text}. An invisible joiner keeps a name from being read as a
   * mention.
   */
  private static String withoutMentions(String text) {
    return text.replaceAll("<(?=[!@#])|(?<!\\w)@(?=\\w)", "$0\u2060");
  }

  private static String slack(Notification message, String pageUrl) {
    String text =
        withoutMentions(
            Terminal.cut(message.text(), SLACK_CHARACTERS)
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;"));
    return PageJson.object().put("text", text + "\n" + pageUrl).put("mrkdwn", false).toString();
  }

  private static String pagerDuty(Notification message, String routingKey, String pageUrl) {
    ObjectNode json =
        PageJson.object()
            .put("routing_key", routingKey)
            .put("event_action", message.firing() ? "trigger" : "resolve")
            .put("dedup_key", message.thread());
    if (message.firing()) {
      json.put("client", "tokentail")
          .put("client_url", pageUrl)
          .putObject("payload")
          .put("summary", Terminal.cut(message.text().replace('\n', ' '), PAGERDUTY_CHARACTERS))
          .put("source", message.alerts().get(0).host())
          .put("severity", message.severity().toString())
          .putObject("custom_details")
          .put("text", message.text());
    }
    return json.toString();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
