package tokentail.events.text;

import java.util.List;
import java.util.regex.Pattern;

/** A model or an upstream may be named by a URL, whose password and query are credentials. */
public final class Urls {
  /** A password may hold any character, and a parser may have cut the URL before its {@code @}. */
  private static final Pattern PASSWORD =
      Pattern.compile("(?<=://)[^\\s/:@\\[]*+:(?!\\d{1,5}(?:[/?#,\\s]|$))(?:\\S*@|\\S*)");

  private static final Pattern USER = Pattern.compile("(?<=://)[^\\s/]*@");
  private static final Pattern WITHOUT_SCHEME =
      Pattern.compile("^[^\\s/:@]++:[^\\s/@]++@(?=[\\w-]++(?:\\.[\\w-]|:\\d{1,5}(?:/|$)))");
  private static final Pattern QUERY = Pattern.compile("[?#][\\w.%-]++=\\S*");
  private static final Pattern QUERY_OF_URL = Pattern.compile("(://[^\\s?#]*+)[?#]\\S*");

  private Urls() {}

  /** A name or an address as it stands in a URL, where one of IPv6 needs brackets. */
  public static String host(String address) {
    return address.contains(":") ? "[" + address + "]" : address;
  }

  /** The text, with only the scheme, the host and the path of each URL in it. */
  public static String withoutCredentials(String text) {
    if (text.indexOf('@') < 0 && text.indexOf('?') < 0 && !text.contains("://")) {
      return text;
    }
    String rest = text;
    for (Pattern secret : List.of(PASSWORD, USER, WITHOUT_SCHEME, QUERY)) {
      rest = secret.matcher(rest).replaceAll("");
    }
    return QUERY_OF_URL.matcher(rest).replaceAll("$1");
  }
}
