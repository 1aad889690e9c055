package tokentail.ingest.topic;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tokentail.events.Behind;
import tokentail.events.PathStatus;

class NodeReadThroughTest {
  private static final long NOW = 1_000_000;

  private final NodeReadThrough times = new NodeReadThrough(NOW);

  private Behind behind() {
    return times.status(0, 0, List.of(), new PathStatus("kafka:t", 1, 0, 0, null)).behind();
  }

  @Test
  void oneStoppedShipperAmongThousandsHoldsOnlyItsNode() {
    IntStream.range(0, 5_000)
        .forEach(n -> times.node("n" + n, "kafka:t/0", n == 7 ? 500 : NOW - n));
    assertEquals(new Behind(NOW - 10_000, Map.of("node=n7", 500L)), behind());
  }

  @Test
  void moreStoppedShippersThanFitHoldTheirPartitionButNoOther() {
    IntStream.range(0, 5_000).forEach(n -> times.node("n" + n, "kafka:t/0", 1 + n));
    Behind behind = behind();
    assertEquals(NOW - 10_000, behind.othersThroughMillis());
    assertEquals(600L, behind.throughMillis().get("node=n599"));
    assertEquals(601L, behind.throughMillis().get("file=kafka:t/0"));
  }

  @Test
  void aShippersTimeStandsStillUntilItHasBeenBackForAWhileAndThenAllowsForItsLag() {
    Shipper shipper = new Shipper();
    shipper.heard(1_000);
    assertEquals(1_000, shipper.throughMillis(NOW));
    shipper.heard(NOW);
    assertEquals(1_000, shipper.throughMillis(NOW + 1_000));
    shipper.heard(NOW + 10_000);
    shipper.late(60_000);
    assertEquals(NOW - 50_000, shipper.throughMillis(NOW + 10_000));
  }
}
