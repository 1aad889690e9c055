package tokentail.ingest.parse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Named;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonScanner;

/** The JSON objects in the samples of all formats. */
public final class SampleObjects {
  private SampleObjects() {}

  /** The same objects in the same order, whatever the scanners keep of them. */
  public static List<Json> scannedBy(Supplier<JsonScanner> scanners) throws IOException {
    List<Json> objects = new ArrayList<>();
    for (Named<Path> sample : FormatsTest.samples()) {
      byte[] bytes = Files.readAllBytes(sample.getPayload());
      for (int start = 0; start < bytes.length; start++) {
        if (bytes[start] == '{') {
          JsonScanner scanner = scanners.get();
          int at = start;
          while (at < bytes.length && scanner.status() == JsonScanner.Status.UNFINISHED) {
            at = scanner.scan(bytes, at, bytes.length);
          }
          if (scanner.status() == JsonScanner.Status.DONE) {
            objects.add(scanner.document());
          }
        }
      }
    }
    return objects;
  }
}
