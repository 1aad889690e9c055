package tokentail.exporter.pages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The files of the pages: one by one for the live page, or as a single file for a report. */
public final class FrontEnd {
  private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
  private static final Map<String, String> LIBRARY =
      Map.of("uplot.js", UPLOT + "uPlot.iife.min.js", "uplot.css", UPLOT + "uPlot.min.css");
  private static final Pattern OWN_FILE = Pattern.compile("[a-z]+\\.(html|css|js)");
  private static final Pattern IMPORT =
      Pattern.compile("^import [^;]* from \"\\./([a-z]+\\.js)\";$", Pattern.MULTILINE);

  private FrontEnd() {}

  /** A file by its name, such as {@code status.js}, or null if there is none. */
  public static @Nullable String file(String name) {
    try (InputStream in =
        OWN_FILE.matcher(name).matches()
            ? FrontEnd.class.getResourceAsStream(LIBRARY.getOrDefault(name, name))
            : null) {
      return in == null ? null : new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String required(String name) {
    return requireNonNull(file(name), name);
  }

  /**
   * A page that needs nothing else. Its policy lets only its own scripts run and nothing load, even
   * if a name from a log got in as markup.
   *
   * @param script the module that draws the data
   */
  public static String standalone(String script, Object data) {
    StringBuilder modules = new StringBuilder();
    join(script, new HashSet<>(), modules);
    String library = required("uplot.js");
    return """
        <!doctype html>
        <html lang="en">
        <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src %s %s">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>tokentail</title>
        <link rel="icon" href="data:,">
        <style>%s%s</style>
        </head>
        <body>
        <noscript>This page needs JavaScript.</noscript>
        <script type="application/json" id="data">%s</script>
        <script>%s</script>
        <script type="module">%s</script>
        </body>
        </html>
        """
        .formatted(
            hash(library),
            hash(modules.toString()),
            required("uplot.css"),
            required("status.css"),
            PageJson.compact(data).replace("<", "\\u003c"),
            library,
            modules);
  }

  /** Puts a module after those that it imports. So no two modules may declare the same name. */
  private static void join(String name, Set<String> joined, StringBuilder script) {
    if (joined.add(name)) {
      Matcher imports = IMPORT.matcher(required(name));
      imports.results().forEach(found -> join(found.group(1), joined, script));
      script.append(imports.replaceAll(""));
    }
  }

  private static String hash(String script) {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(script.getBytes(UTF_8));
      return "'sha256-" + Base64.getEncoder().encodeToString(digest) + "'";
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
