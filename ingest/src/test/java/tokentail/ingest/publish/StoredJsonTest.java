package tokentail.ingest.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import tokentail.events.Failure;
import tokentail.ingest.source.StoredFormat;
import tokentail.ingest.tail.Position;

/** Pins version 1 of the positions topic, which every later release has to read. */
class StoredJsonTest {
  private static final String POSITION =
      """
      {"v":1,"path":"/logs/a.log","via":"/links/a.log","server":"a","generations":[{"id":3,\
      "fingerprint":{"start":0,"length":140,"marks":[-5,6],"tail":7},"path":"/logs/a.log.1",\
      "stamp":{"key":"(dev=fe00,ino=12)","size":140,"modified_nanos":1772445600000000000},"offset":130,\
      "drained":false,"history_bytes":100,"missing_since_millis":0}],"current":3,"parser":{"any":"thing"},\
      "held":[{"file_id":3,"from":10,"to":90}],"events":2,"gone_since_millis":0}""";

  private static <T> T read(String json, Class<T> type) {
    return StoredJson.read(
        json.getBytes(UTF_8), StoredFormat.of("log", type), "host\tlog\t/logs/a.log", "positions");
  }

  private static <T> void assertRoundTrips(String json, Class<T> type) {
    assertEquals(
        json, new String(StoredJson.write(read(json, type), StoredFormat.of("log", type)), UTF_8));
  }

  @Test
  void keepsVersionOneWhole() {
    assertRoundTrips(POSITION, Position.class);
    assertRoundTrips(
        "{\"v\":1,"
            + POSITION.substring(POSITION.indexOf("\"generations"), POSITION.indexOf(",\"current"))
            + "}",
        Position.Rotated.class);
    assertRoundTrips(
        "{\"v\":1,\"owner\":\"id\",\"sources\":[{\"include\":[\"/logs\"],\"exclude\":[]}]}",
        Claim.class);
    assertRoundTrips(
        "{\"v\":1,\"owner\":\"id\",\"sequence\":9,\"read_through_millis\":5,\"lost_bytes\":4,\"gaps\":1,\"stopped\":true}",
        AgentProgress.class);
  }

  record Cursor(long bytesRead) {}

  @Test
  void migratesEachEarlierVersionAndWritesTheLatest() {
    StoredFormat<Cursor> format =
        StoredFormat.of("cursor", Cursor.class)
            .migratedBy(json -> json.put("bytes", json.get("kib").asLong() * 1024))
            .migratedBy(json -> json.set("bytes_read", json.get("bytes")));
    String latest = "{\"v\":3,\"bytes_read\":2048}";
    for (String json : new String[] {"{\"v\":1,\"kib\":2}", "{\"v\":2,\"bytes\":2048}", latest}) {
      Cursor cursor = StoredJson.read(json.getBytes(UTF_8), format, "key", "positions");
      assertEquals(latest, new String(StoredJson.write(cursor, format), UTF_8));
    }
  }

  @Test
  void refusesToGuessAtWhatItCannotRead() {
    assertTrue(
        assertThrows(Failure.class, () -> read("{\"v\":2}", Position.class))
            .getMessage()
            .contains("later tokentail"));
    assertTrue(
        assertThrows(Failure.class, () -> read("junk", Position.class))
            .getMessage()
            .contains("not one of ours"));
  }
}
