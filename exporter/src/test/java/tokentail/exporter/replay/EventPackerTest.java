package tokentail.exporter.replay;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.Event;
import tokentail.events.HttpRequest;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Preemption;
import tokentail.events.PrefillBatch;
import tokentail.events.Source;

class EventPackerTest {
  private final Random random = new Random(1);

  private Long whole() {
    return random.nextBoolean() ? null : random.nextLong(1L << 60);
  }

  private Double real() {
    return random.nextBoolean() ? null : random.nextDouble();
  }

  @Test
  void givesBackEveryEventEvenOnceItHasNoRoomForHeads() throws IOException {
    EventPacker packer = new EventPacker();
    for (int n = 0; n < 90_000; n++) {
      Map<String, Double> extra =
          n % 3 == 0 ? Map.of() : Map.of("a", random.nextDouble(), "b", 2.0);
      Boolean graph = random.nextBoolean() ? null : random.nextBoolean();
      Body body =
          switch (n % 4) {
            case 0 ->
                new DecodeBatch(
                    whole(), whole(), whole(), real(), real(), real(), real(), real(), real(),
                    graph, extra);
            case 1 ->
                new PrefillBatch(
                    whole(), whole(), whole(), real(), whole(), whole(), real(), extra);
            case 2 -> new HttpRequest("POST", "/" + n % 7, 503, real());
            default -> new Preemption(n);
          };
      Source source = new Source("h", "s" + (n < 1000 ? 0 : n), "/s.log", Map.of("team", "a"));
      Event event =
          new Observation(
              source,
              n,
              Origin.LOG,
              n % 5 == 0,
              2000L * n,
              1000L * n,
              n % 7 == 0,
              "sglang",
              null,
              "dp0",
              body,
              n % 11 == 0);

      assertEquals(event, packer.unpack(event.timeMillis(), packer.pack(event)));
    }
  }
}
