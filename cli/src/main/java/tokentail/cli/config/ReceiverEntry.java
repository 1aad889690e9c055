package tokentail.cli.config;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.notify.Receiver;
import tokentail.exporter.notify.ReceiverFormat;
import tokentail.exporter.notify.Severity;

/** One item of {@code notify}. No message repeats a value, since it may be a secret. */
public record ReceiverEntry(
    @Nullable String url,
    @Nullable String urlFile,
    @Nullable String format,
    @Nullable String severity,
    @Nullable String routingKey,
    @Nullable Map<String, @Nullable String> match) {
  private static final Pattern KEY_IN_URL = Pattern.compile("\\?routing_key=([\\w-]+)$");

  public static ReceiverEntry of(String url, @Nullable String format) {
    return new ReceiverEntry(url, null, format, null, null, null);
  }

  static ReceiverEntry of(JsonNode item) {
    return item.isTextual()
        ? of(item.asText(), null)
        : Binder.bind(
            item,
            ReceiverEntry.class,
            " in notify",
            Map.of(
                "match",
                "match in notify must be labels with globs, such as match: {team: search}"));
  }

  /**
   * Entries for the same place become one receiver, which hears each alert once. Throws {@link
   * IllegalArgumentException} for a mistake.
   */
  public static List<Receiver> receivers(List<ReceiverEntry> entries) {
    Map<String, Receiver> byId = new LinkedHashMap<>();
    for (int i = 0; i < entries.size(); i++) {
      int number = i + 1;
      Receiver receiver =
          Binder.at(
              "receiver " + number + " of notify: ",
              () -> entries.get(number - 1).receiver(number));
      byId.merge(
          receiver.id(),
          receiver,
          (first, again) ->
              new Receiver(
                  first.name(),
                  first.url(),
                  first.format(),
                  first.routingKey(),
                  Stream.concat(first.filters().stream(), again.filters().stream()).toList()));
    }
    return List.copyOf(byId.values());
  }

  private Receiver receiver(int number) {
    if ((url == null) == (urlFile == null)) {
      throw new IllegalArgumentException("give it either url or url-file");
    }
    String text =
        url != null ? url.strip() : OptionValues.secretIn(requireNonNull(urlFile), "url-file");
    Matcher keyInUrl = KEY_IN_URL.matcher(text);
    String key = keyInUrl.find() ? keyInUrl.group(1) : routingKey;
    URI address = OptionValues.httpUrl(keyInUrl.replaceFirst(""));
    ReceiverFormat form =
        format == null
            ? ReceiverFormat.usualFor(address)
            : oneOf("format", format, ReceiverFormat.values());
    if ((form == ReceiverFormat.PAGERDUTY) != (key != null)) {
      throw new IllegalArgumentException(
          key == null
              ? "PagerDuty needs its integration key: add ?routing_key=KEY to the URL, or set routing-key"
              : "a routing key goes only with the format pagerduty");
    }
    Severity least =
        severity == null ? Severity.CRITICAL : oneOf("severity", severity, Severity.values());
    return new Receiver(
        form + "-" + number,
        address,
        form,
        key,
        List.of(new Receiver.Filter(least, ObjectiveEntry.match(match, "notify"))));
  }

  private static <T> T oneOf(String key, String text, T[] choices) {
    return Stream.of(choices)
        .filter(choice -> choice.toString().equalsIgnoreCase(text))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    key
                        + " must be one of "
                        + Stream.of(choices)
                            .map(String::valueOf)
                            .collect(Collectors.joining(", "))));
  }

  @Override
  public String toString() {
    return "a receiver";
  }
}
