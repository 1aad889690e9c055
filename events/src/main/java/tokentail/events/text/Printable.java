package tokentail.events.text;

import java.util.regex.Pattern;

/** Names come from files and logs, and must not be able to drive a terminal or forge a line. */
public final class Printable {
  private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private Printable() {}

  /**
   * The text, with the mark in place of each character that could move the cursor or reorder it.
   */
  public static String of(String text, char mark) {
    return CONTROLS.matcher(text).replaceAll(String.valueOf(mark));
  }
}
