package tokentail.exporter.pages;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import tokentail.events.Request;
import tokentail.exporter.results.Events;
import tokentail.exporter.results.Quantity;
import tokentail.exporter.results.ResultBook;
import tokentail.exporter.results.Rows;

class ResultBlockTest {
  private final Events events = new Events();

  private JsonNode block() {
    ResultBook book = new ResultBook();
    events.all.forEach(book::add);
    return PageJson.live(ResultBlock.of(book).get(0));
  }

  private List<String> findings() {
    return block().path("findings").valueStream().map(JsonNode::asText).toList();
  }

  @Test
  void namesTheOddRunAmongVariants() {
    double[] rates = {2910, 3080, 3050, 3420, 805, 3390};
    for (int i = 0; i < rates.length; i++) {
      events.tag = i < 3 ? "old" : "new";
      events.run(rates[i], 1);
    }

    assertEquals(
        List.of("One run's output of 805 tokens/s is an outlier among 2,900 to 3,400 (new)."),
        findings());
  }

  @Test
  void aSlowerVariantAndOrdinaryNoiseAreNoOutliers() {
    Random random = new Random(1);
    for (int i = 0; i < 40; i++) {
      events.tag = i % 2 == 0 ? "fp8" : "bf16";
      events.run((i % 2 == 0 ? 2000 : 1000) * (1 + 0.05 * random.nextGaussian()), 1);
    }

    assertEquals(List.of(), findings());
  }

  @Test
  void ordersFilesByTheirTimeWhicheverIsReadFirst() {
    for (int night : new int[] {5, 1, 3, 2, 4}) {
      events.file = "run" + (9 - night);
      events.timeMillis = night * 86_400_000L;
      events.run(night == 5 ? 500 : 1000 + night, 1);
    }

    assertEquals(
        List.of("The last run's output of 500 tokens/s is an outlier among 1,000 to 1,000 (run4)."),
        findings());
  }

  @Test
  void marksTheKneeOnlyIfThroughputLevelsOff() {
    for (long load : new long[] {1, 2, 4, 8}) {
      events.concurrency = load;
      events.run(90.0 * load, 0.1 * load);
    }
    assertFalse(block().at("/sweeps/0").has("knee"));

    events.concurrency = 16L;
    events.run(760, 9);
    assertEquals(8, block().at("/sweeps/0/knee").asInt());
  }

  @Test
  void takesTheConcurrencyFromATag() {
    events.workload = "prose";
    events.tag = "c1-prose";
    events.row(0.01, 34);
    events.tag = "c4";
    events.row(0.01, 20);

    assertTrue(
        findings()
            .get(0)
            .startsWith("prose falls from 34 to 20 tokens/s a request between concurrency 1 and 4"),
        findings().get(0));
  }

  @Test
  void seesAServerThatTakesOneRequestAtATime() {
    for (long load : new long[] {1, 4}) {
      events.concurrency = load;
      for (int place = 0; place < load; place++) {
        events.row(0.5 + 4 * place, 25);
      }
      events.run(25, 1);
    }

    assertEquals(
        List.of(
            "The server takes requests one at a time: throughput stays at about 25 tokens/s between concurrency 1 and 4, while TTFT climbs to 12.5 s."),
        findings());
  }

  @Test
  void rowsWithNoRoomKeepTheLatest() {
    Rows rows = new Rows();
    for (int n = 1; n <= 100; n++) {
      events.row(n, 25);
    }
    events.all.forEach(event -> rows.add((Request) event.body(), more -> false));

    assertEquals(100, rows.figures().requests());
    assertEquals(16, rows.figures().measured());
    assertEquals(85, rows.figures().of(Quantity.TTFT).values().get("min"));
  }
}
