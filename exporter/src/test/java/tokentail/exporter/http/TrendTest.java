package tokentail.exporter.http;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;

class TrendTest {
  @Test
  void plotsTheNewestSamplesWithGapsForTheUnknown() {
    Trend trend = new Trend();
    for (int i = 0; i < 100; i++) {
      trend.add(7.0);
    }
    trend.add(null);
    trend.add(9.0);

    assertEquals(
        List.of(7f, Float.NaN, 9f), trend.throughput().subList(Trend.LENGTH - 3, Trend.LENGTH));
    assertEquals(Trend.LENGTH, trend.throughput().size());
  }
}
