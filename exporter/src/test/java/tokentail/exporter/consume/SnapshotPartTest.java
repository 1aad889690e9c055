package tokentail.exporter.consume;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import tokentail.events.FastGzip;

class SnapshotPartTest {
  private static final String STORED =
      """
      {"v":1,"id":"a","part":0,"parts":1,"offset":42,"saved_at_millis":1772409600000,\
      "partition_count":12,"data":"H4sIAAAAAAAAA6uuBQBDv6ajAgAAAA=="}""";

  @Test
  void readsWhatVersionOneStored() throws IOException {
    Snapshot snapshot =
        SnapshotPart.join(3, List.of(SnapshotPart.fromJson(STORED.getBytes(UTF_8))));

    assertEquals(42, snapshot.offset());
    assertEquals(1772409600000L, snapshot.savedAtMillis());
    assertEquals(12, snapshot.partitionCount());
    assertEquals("{}", new String(snapshot.open().readAllBytes(), UTF_8));
  }

  @Test
  void refusesOtherVersionsAndJunk() {
    for (String json : List.of(STORED.replace("\"v\":1", "\"v\":2"), "{\"v\":1}", "null", "junk")) {
      assertThrows(IOException.class, () -> SnapshotPart.fromJson(json.getBytes(UTF_8)), json);
    }
  }

  @Test
  void splitsALargeStateIntoRecordsThatJoinInAnyOrder() throws IOException {
    byte[] state = new byte[2 << 20];
    new Random(1).nextBytes(state);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (FastGzip gzip = new FastGzip(packed)) {
      gzip.write(state);
    }
    List<SnapshotPart> parts = new ArrayList<>();
    for (SnapshotPart part :
        SnapshotPart.split(new Snapshot(0, 1, 2, 3, 1, packed.toByteArray()), "a")) {
      assertTrue(part.toJson().length < 500_000);
      parts.add(0, SnapshotPart.fromJson(part.toJson()));
    }

    assertArrayEquals(state, SnapshotPart.join(0, parts).open().readAllBytes());
    assertThrows(IOException.class, () -> SnapshotPart.join(0, parts.subList(1, parts.size())));
  }
}
