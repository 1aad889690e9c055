package tokentail.events;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BehindTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 500})
  void aHeartbeatStaysSmallAndOverstatesNoServer(int nameLength) throws IOException {
    Map<String, Long> all = new HashMap<>();
    for (long n = 0; n < 10_000; n++) {
      all.put("server=" + "é".repeat(nameLength) + n, 1000 + n);
    }
    Behind behind = new Behind(50_000, all);
    assertEquals(1000 + behind.throughMillis().size(), behind.othersThroughMillis());
    Heartbeat beat =
        new Heartbeat(
            "h", 50_000, 1000, 0, 0, 0, false, behind, List.of(), Map.of("kafka:logs/3", 7L), true);
    List<byte[]> json = new ArrayList<>();
    new EventWriter().writeTo(beat, (bytes, length) -> json.add(Arrays.copyOf(bytes, length)));
    assertTrue(json.get(0).length < 256 << 10);
    assertEquals(beat, new EventReader().read(json.get(0)));
  }
}
