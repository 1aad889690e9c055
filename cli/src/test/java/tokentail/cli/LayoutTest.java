package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The rules of docs/architecture.md for packages and names, checked on the source of all modules.
 */
class LayoutTest {
  private static final Pattern PACKAGE = Pattern.compile("(?m)^package ([\\w.]+);");
  private static final Pattern IMPORT =
      Pattern.compile("(?m)^import (?:static )?(tokentail[a-z.]*)\\.[A-Z]");

  private static List<Path> sources() throws IOException {
    List<Path> sources = new ArrayList<>();
    for (String module : List.of("events", "ingest", "exporter", "cli")) {
      try (Stream<Path> files = Files.walk(Project.root().resolve(module + "/src/main/java"))) {
        files
            .filter(file -> file.getFileName().toString().matches("[A-Z].*\\.java"))
            .forEach(sources::add);
      }
    }
    return sources;
  }

  @Test
  void noTwoClassesHaveOneName() throws IOException {
    Set<Path> names = new HashSet<>();

    assertEquals(
        List.of(), sources().stream().filter(file -> !names.add(file.getFileName())).toList());
  }

  @Test
  void noPackagesImportEachOtherInACircle() throws IOException {
    Map<String, Set<String>> imports = new TreeMap<>();
    for (Path file : sources()) {
      String text = Files.readString(file);
      String own = PACKAGE.matcher(text).results().findFirst().orElseThrow().group(1);
      Set<String> others = imports.computeIfAbsent(own, unused -> new TreeSet<>());
      IMPORT
          .matcher(text)
          .results()
          .map(found -> found.group(1))
          .filter(other -> !other.equals(own))
          .forEach(others::add);
    }

    // A package that imports none of the remaining ones is in no circle.
    while (imports.values().removeIf(Set::isEmpty)) {
      imports.values().forEach(others -> others.retainAll(imports.keySet()));
    }

    assertEquals(Map.of(), imports);
  }
}
