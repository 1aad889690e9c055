package tokentail.exporter.story;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ChronicleTest {
  @Test
  void keepsPeaksAndSumsHoweverManyLinesItMerges() {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      Chronicle chronicle = Chronicle.of(32, 1 << 30);
      long millis = 1_772_409_600_000L;
      double peak = 0;
      double sum = 0;
      for (int line = 0; line < 5_000; line++) {
        millis += random.nextInt(100) == 0 ? random.nextInt(3_600_000) : random.nextInt(2_000);
        int value = random.nextInt(1_000) + (line == 1234 ? 50_000 : 0);
        chronicle.add(millis, Column.PEAK_THROUGHPUT, value);
        chronicle.add(millis, Column.REQUESTS, value);
        peak = Math.max(peak, value);
        sum += value;
      }
      Points points = chronicle.points();

      assertTrue(points.size() <= 32 && points.size() > 8, "points: " + points.size());
      assertEquals(peak, points.over(Column.PEAK_THROUGHPUT, 0, Long.MAX_VALUE), peak / 100);
      assertEquals(sum, points.over(Column.REQUESTS, 0, Long.MAX_VALUE), sum / 50);
    }
  }

  @Test
  void dropsItsOldestPointsOnceItsStepsAreAtTheirLongest() {
    Chronicle chronicle = Chronicle.of(96, 128);
    for (long second = 0; second < 86_400; second += 10) {
      chronicle.add(1000 * second, Column.RUNNING, 5);
    }
    Points points = chronicle.points();

    assertEquals(128, points.stepSeconds());
    assertEquals(3, (86_400 - points.second(0)) / 3600.0, 0.5);
  }

  @Test
  void aLineFromTheFarFutureDoesNotSwallowThoseAfterIt() {
    Chronicle chronicle = Chronicle.of(96, 128);
    chronicle.add(4_000_000_000_000L, Column.RUNNING, 5);
    chronicle.add(1_000_000, Column.RUNNING, 6);
    chronicle.add(1_010_000, Column.RUNNING, 7);

    assertEquals(
        List.of(1000L, 1010L), List.of(chronicle.points().second(0), chronicle.points().second(1)));
  }
}
