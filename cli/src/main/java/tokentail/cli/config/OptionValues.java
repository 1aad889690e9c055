package tokentail.cli.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BOMInputStream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;
import tokentail.events.Failure;
import tokentail.events.WebRequests;
import tokentail.events.text.Durations;
import tokentail.ingest.agent.CommitInterval;

/** Reads the values of options, and says what is expected when it cannot. */
public final class OptionValues {

  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,15}) ?(?:([kmgt])i?)?b?");
  private static final Pattern ADDRESS = Pattern.compile("\\[?(.*?)]?:(\\d{1,5})");

  private OptionValues() {}

  public static Duration duration(String text) {
    double millis = Math.rint(1000 * Durations.seconds(text));
    if (!(millis >= 1 && millis < 1e18)) {
      throw new TypeConversionException(
          "'" + text + "' is not a duration above 0, such as 30s, 15m, 1h30m or 7d");
    }
    return Duration.ofMillis((long) millis);
  }

  /** With no host, as in {@code :9477}, it is every interface. */
  public static InetSocketAddress address(String text) {
    Matcher address = ADDRESS.matcher(text);
    if (!address.matches() || Integer.parseInt(address.group(2)) > 65_535) {
      throw new TypeConversionException("'" + text + "' is not HOST:PORT, such as 127.0.0.1:9477");
    }
    InetSocketAddress parsed =
        new InetSocketAddress(
            address.group(1).isEmpty() ? "0.0.0.0" : address.group(1),
            Integer.parseInt(address.group(2)));
    if (parsed.isUnresolved()) {
      throw new TypeConversionException("the host in '" + text + "' is unknown");
    }
    return parsed;
  }

  public static ZoneId zone(String text) {
    try {
      return ZoneId.of(
          ZoneId.getAvailableZoneIds().stream()
              .filter(text::equalsIgnoreCase)
              .findFirst()
              .orElse(text.toUpperCase(Locale.ROOT)));
    } catch (DateTimeException e) {
      throw new TypeConversionException(
          "'" + text + "' is not a time zone, such as UTC, Europe/Berlin or +08:00");
    }
  }

  /** Bytes, with multiples of 1024. */
  public static final class Size implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      Matcher size = SIZE.matcher(text);
      if (!size.matches()) {
        throw new TypeConversionException("'" + text + "' is not a size, such as 500MiB or 10GiB");
      }
      int power =
          size.group(2) == null ? 0 : "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
      return (long) (Long.parseLong(size.group(1)) * Math.pow(1024, power));
    }
  }

  public static final class Interval implements ITypeConverter<CommitInterval> {
    @Override
    public CommitInterval convert(String text) {
      try {
        return new CommitInterval(duration(text));
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException("'" + text + "' is out of range: " + e.getMessage());
      }
    }
  }

  public static final class Count implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return Integer.valueOf(matching(text, "[1-9]\\d{0,8}", "a whole number above 0"));
    }
  }

  public static final class Port implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return address("127.0.0.1:" + matching(text, "\\d{1,5}", "a port")).getPort();
    }
  }

  /** A topic or a group: short enough for the suffixes that we add. */
  public static final class KafkaName implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      return matching(
          text, "[A-Za-z0-9._-]{1,200}", "a Kafka name of letters, digits, '.', '_' and '-'");
    }
  }

  public static final class HostName implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      return matching(text, "[^\\p{Cc}]{1,200}", "a name of 1 to 200 printable characters");
    }
  }

  private static String matching(String text, String pattern, String expected) {
    if (!text.matches(pattern)) {
      throw new TypeConversionException("'" + text + "' is not " + expected);
    }
    return text;
  }

  /** Such as {@code 10%}, as a share. A bare 0.1 could mean either, and is refused. */
  public static final class Percent implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      if (!text.matches("\\d{1,4}(\\.\\d+)? ?%|0|[1-9]\\d{0,3}(\\.\\d+)?")) {
        throw new TypeConversionException("'" + text + "' is not a percentage such as 10%");
      }
      return Double.parseDouble(text.replace("%", "")) / 100;
    }
  }

  /** The message does not repeat the text, which may hold a secret. */
  public static URI httpUrl(String text) {
    try {
      URI url = new URI(text);
      if (WebRequests.isHttp(url) && url.getPort() <= 65_535) {
        return url;
      }
    } catch (URISyntaxException e) {
      // Its message would quote the text.
    }
    throw new IllegalArgumentException("that is no URL: write it like https://example.com/path");
  }

  /** The one line of a file that holds a secret. */
  static String secretIn(String file, String key) {
    try (InputStream bytes = BOMInputStream.builder().setPath(file).get()) {
      return new String(bytes.readNBytes(1 << 16), UTF_8).strip();
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "cannot read " + file + " (" + Failure.reason(e) + "): check " + key, e);
    }
  }
}
