package tokentail.cli.config;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tokentail.events.Failure;

class SourcesTest {
  @TempDir Path folder;

  private Sources read(String source) throws IOException {
    Path file = Files.writeString(folder.resolve("config.yml"), "sources: [" + source + "]");
    return new ConfigFile(file, Set.of()).sources(ZoneOffset.UTC);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {journal: vllm}                                  | vllm.service
          {journal: [b.scope, llama.cpp]}                  | b.scope llama.cpp.service
          {journal: {unit: "llm@*", user: true}}           | llm@*
          {journal: {units: [a, a.service], namespace: n}} | a.service
          """)
  void readsEachSpellingOfUnits(String source, String units) throws IOException {
    assertEquals(units, String.join(" ", read(source).journals().get(0).units()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {journal: a, paths: /logs}                       | both paths and journal
          {journal: a, exclude: b}                         | exclude does not go with journal
          {journal: }                                      | names no unit
          {journal: "a; reboot"}                           | not a unit's name
          {journal: "a[b"}                                 | broken glob
          {journal: {unit: a, directroy: /j}}              | did you mean "directory"
          {journal: {unit: a, directory: /j, file: /f}}    | only one of
          {journal: {unit: a, user: alice}}                | true or false
          {journal: a, server: "{job}"}                    | only {unit}
          {model: m}                                       | no paths
          """)
  void refusesMistakes(String source, String message) {
    String said = String.valueOf(assertThrows(Failure.class, () -> read(source)).getMessage());
    assertTrue(said.contains(message), said);
  }
}
