package tokentail.ingest.tail.find;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tokentail.events.Source;
import tokentail.ingest.parse.own.SourceFormats;
import tokentail.ingest.source.SourceConfig;

class FoundTest {
  private static final Path FILE = Path.of("/no-such-results/monday/run.json");

  @ParameterizedTest
  @CsvSource({
    "/no-such-results, , /no-such-results",
    "/no-such-results/*/run.json, , /no-such-results",
    "/no-such-results/monday/run.json, , /no-such-results/monday",
    "/no-such-results/{day}/run.json, nightly, ",
    "/no-such-results/{day}/run.json, bench-{day}, /no-such-results"
  })
  void namesTheCollection(String path, String server, String collection) {
    SourceConfig template =
        new SourceConfig(server, null, Map.of(), ZoneOffset.UTC, 1, SourceFormats.NONE);
    Found found =
        new Found(
            FILE,
            FILE,
            new FileSpec(List.of(), List.of(), template, null, null),
            new PathGlob(path),
            null);
    int depth = found.parserSettings("host", "run").depth();
    assertEquals(
        collection, new Source("host", "run", FILE.toString(), Map.of(), depth).collection());
  }
}
