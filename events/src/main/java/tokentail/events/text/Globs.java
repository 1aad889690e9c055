package tokentail.events.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Translates globs into regular expressions, in a flavour for paths and a flavour for names. Both
 * have {@code *}, {@code ?}, {@code [a-c]}, {@code [!a-c]} and <code>{a,b}</code>.
 */
public final class Globs {
  /**
   * A translated glob. Compile it with {@link Pattern#DOTALL}, which fails if the glob is invalid.
   *
   * @param captureNames the names of the regex's groups, from group 1 on
   */
  public record Translation(String regex, List<String> captureNames) {}

  private enum Flavour {
    PATH("\\*\\*/|\\*\\*|[*?]|\\[[^\\]/]+]|\\{[A-Za-z_]\\w*}|\\{[^{}]*,[^{}]*}", "[^/]"),
    NAME("[*?{,}]|\\[[^\\]]*]?", ".");

    /** Finds the parts of a glob that are not literal text. */
    private final Pattern tokens;

    private final String anyCharacter;

    Flavour(String tokens, String anyCharacter) {
      this.tokens = Pattern.compile(tokens);
      this.anyCharacter = anyCharacter;
    }
  }

  private final Flavour flavour;
  private final StringBuilder regex = new StringBuilder();
  private final List<String> captureNames = new ArrayList<>();
  private int openBraces;

  private Globs(Flavour flavour) {
    this.flavour = flavour;
  }

  /**
   * For file paths. {@code *} and {@code ?} stop at a slash, {@code **} does not, and <code>{job}
   * </code> captures part of a file's or folder's name. Braces do not nest. A bracket or brace
   * without a partner is literal text, since file names may contain one.
   */
  public static Translation ofPath(String glob) {
    return new Globs(Flavour.PATH).translate(glob);
  }

  /**
   * For names such as {@code prod/chat-0/server}, in which a slash is a character like any other.
   * Braces nest and capture nothing. A bracket that is left open, or a brace without a partner,
   * makes the glob invalid.
   */
  public static Translation ofName(String glob) {
    return new Globs(Flavour.NAME).translate(glob);
  }

  /** Whether {@link #ofPath} would read any of the path as more than literal text. */
  public static boolean hasWildcard(String path) {
    return Flavour.PATH.tokens.matcher(path).find();
  }

  private Translation translate(String glob) {
    append(glob);
    return new Translation(regex.toString(), List.copyOf(captureNames));
  }

  private void append(String glob) {
    Matcher tokens = flavour.tokens.matcher(glob);
    int end = 0;
    while (tokens.find()) {
      regex.append(Pattern.quote(glob.substring(end, tokens.start())));
      appendToken(tokens.group());
      end = tokens.end();
    }
    regex.append(Pattern.quote(glob.substring(end)));
  }

  private void appendToken(String token) {
    switch (token) {
      case "**/" -> regex.append("(?:.*/)?");
      case "**" -> regex.append(".*");
      case "*" -> regex.append(flavour.anyCharacter).append('*');
      case "?" -> regex.append(flavour.anyCharacter);
      case "{" -> {
        openBraces++;
        regex.append("(?:");
      }
      case "," -> regex.append(openBraces > 0 ? '|' : ',');
      case "}" -> {
        openBraces--;
        regex.append(')');
      }
      default -> {
        if (token.startsWith("[")) {
          appendBrackets(token);
        } else {
          appendBraces(token.substring(1, token.length() - 1));
        }
      }
    }
  }

  /** A path's brackets are a regex class, so {@code [\d]} is a digit. A name's have only ranges. */
  private void appendBrackets(String token) {
    String members = token.replace("[!", "[^");
    if (flavour == Flavour.PATH) {
      regex.append(members);
      return;
    }
    int first = members.startsWith("[^") ? 2 : 1;
    regex.append(members, 0, first);
    for (int c : members.substring(first).codePoints().toArray()) {
      regex.append(
          c == '-' || c == ']' ? Character.toString(c) : "\\x{" + Integer.toHexString(c) + "}");
    }
  }

  /** What is between a path's braces: alternatives, or the name of a capture. */
  private void appendBraces(String inside) {
    if (!inside.contains(",")) {
      captureNames.add(inside);
      regex.append("([^/]+)");
      return;
    }
    String separator = "{";
    for (String alternative : inside.split(",", -1)) {
      appendToken(separator);
      append(alternative);
      separator = ",";
    }
    appendToken("}");
  }
}
