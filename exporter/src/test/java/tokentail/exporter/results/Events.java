package tokentail.exporter.results;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tokentail.events.Benchmark;
import tokentail.events.Body;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Request;
import tokentail.events.Source;

/** Result events for tests. Its fields say what the next event will carry. */
public final class Events {
  public final List<Observation> all = new ArrayList<>();
  public String file = "a";
  public String tag;
  public String workload;
  public Long concurrency;
  public long timeMillis = 1_772_409_600_000L;

  public Events run(double outputTps, double ttftSeconds) {
    var ttft = new Benchmark.Statistics(null, ttftSeconds, null, null, null);
    return add(
        new Benchmark(
            "acme",
            tag,
            concurrency,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            outputTps,
            null,
            null,
            null,
            ttft,
            null,
            Map.of(),
            workload));
  }

  /** A request for 101 tokens. */
  public Events row(double ttftSeconds, double speedTps) {
    return add(
        new Request(
            null,
            9L,
            101L,
            null,
            ttftSeconds,
            ttftSeconds + 100 / speedTps,
            null,
            null,
            null,
            null,
            false,
            tag,
            workload,
            concurrency,
            false,
            false,
            Map.of()));
  }

  private Events add(Body body) {
    Source source = new Source("h", file, "/results/" + file + ".json", Map.of(), 1);
    all.add(
        new Observation(
            source,
            all.size(),
            Origin.RESULT,
            false,
            timeMillis,
            timeMillis,
            false,
            null,
            "m",
            null,
            body,
            false));
    return this;
  }
}
