package tokentail.ingest.parse.own;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;

/** Reads a record's time: by the user's layout, or as RFC 3339, an epoch number or nginx's form. */
final class Stamps {
  private static final DateTimeFormatter NGINX =
      DateTimeFormatter.ofPattern("dd/MMM/yyyy:HH:mm:ss Z", Locale.ENGLISH);

  private final @Nullable DateTimeFormatter layout;

  /** The layout is in the letters of {@link DateTimeFormatter}. */
  Stamps(@Nullable String layout) {
    this.layout = layout == null ? null : formatter(layout);
  }

  private static DateTimeFormatter formatter(String layout) {
    try {
      DateTimeFormatter formatter = DateTimeFormatter.ofPattern(layout, Locale.ENGLISH);
      LocalDateTime.parse(formatter.format(Instant.EPOCH.atZone(ZoneOffset.UTC)), formatter);
      return formatter;
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new IllegalArgumentException(
          "layout '"
              + layout
              + "' is not that of a whole date and time, such as dd.MM.yyyy HH:mm:ss",
          e);
    }
  }

  /** Milliseconds since the epoch, or {@link Dates#NONE}. */
  long read(String text, Dates dates) {
    if (layout != null) {
      return read(text, layout, dates);
    }
    long millis = dates.read(Line.of(text));
    if (millis != Dates.NONE) {
      return millis;
    }
    return text.indexOf('/') == 2 ? read(text, NGINX, dates) : Dates.epoch(Amounts.number(text));
  }

  private static long read(String text, DateTimeFormatter layout, Dates dates) {
    try {
      TemporalAccessor parsed = layout.parse(text);
      if (parsed.isSupported(ChronoField.INSTANT_SECONDS)) {
        return Dates.checked(Instant.from(parsed).toEpochMilli());
      }
      LocalDateTime local = LocalDateTime.from(parsed);
      return dates.local(
          local.getYear(),
          local.getMonthValue(),
          local.getDayOfMonth(),
          local.getLong(ChronoField.MILLI_OF_DAY));
    } catch (DateTimeException | ArithmeticException e) {
      return Dates.NONE;
    }
  }
}
