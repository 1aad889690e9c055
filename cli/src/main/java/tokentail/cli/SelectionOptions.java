package tokentail.cli;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;
import tokentail.cli.config.OptionValues;
import tokentail.events.EventType;
import tokentail.events.text.Glob;
import tokentail.exporter.replay.Selection;

/** Which events a replay or a report is about. */
final class SelectionOptions {
  private static final String COMMA_OUTSIDE_BRACES = ",(?![^{]*})";

  @Option(
      names = "--from",
      paramLabel = "WHEN",
      description =
          "The first event time: RFC 3339, a date, or a duration ago such as 2h. Default: the first event's.")
  @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "WHEN",
      description = "The end, which is left out. Default: after the last event.")
  @Nullable String to;

  @Option(
      names = "--host",
      paramLabel = "GLOB",
      split = COMMA_OUTSIDE_BRACES,
      splitSynopsisLabel = ",",
      description = "Only these hosts.")
  List<String> hosts = new ArrayList<>();

  @Option(
      names = "--server",
      paramLabel = "GLOB",
      split = COMMA_OUTSIDE_BRACES,
      splitSynopsisLabel = ",",
      description = "Only these servers.")
  List<String> servers = new ArrayList<>();

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      split = ",",
      description = "Only these events: ${COMPLETION-CANDIDATES}. Default: all but heartbeat.")
  List<EventType> types = new ArrayList<>();

  /**
   * The zone is for times that name none. Throws {@link IllegalArgumentException} for wrong usage.
   */
  Selection selection(Instant now, ZoneId zone) {
    Instant start = instant("--from", from, now, zone);
    Instant end = instant("--to", to, now, zone);
    if (start != null && end != null && start.isAfter(end)) {
      throw new IllegalArgumentException("--from (" + start + ") is after --to (" + end + ")");
    }
    return new Selection(
        start,
        end,
        hosts.stream().map(Glob::new).toList(),
        servers.stream().map(Glob::new).toList(),
        Set.copyOf(types));
  }

  private static @Nullable Instant instant(
      String flag, @Nullable String text, Instant now, ZoneId zone) {
    if (text == null) {
      return null;
    }
    String stamp = text.toUpperCase(Locale.ROOT).replace(' ', 'T');
    try {
      if (stamp.matches("\\d{4}-[\\d-]+")) {
        return LocalDate.parse(stamp).atStartOfDay(zone).toInstant();
      }
      if (stamp.matches("\\d{4}-.*T[\\d:.]+")) {
        return LocalDateTime.parse(stamp).atZone(zone).toInstant();
      }
      if (stamp.matches("\\d{4}-.*")) {
        return OffsetDateTime.parse(stamp).toInstant();
      }
      return stamp.equals("NOW") ? now : now.minus(OptionValues.duration(text));
    } catch (DateTimeException | TypeConversionException e) {
      throw new IllegalArgumentException(
          flag
              + " '"
              + text
              + "' is not a time such as 2026-03-02T08:00:00Z, a date, or a duration ago such as 2h",
          e);
    }
  }
}
