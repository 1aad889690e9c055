package tokentail.ingest.parse.results;

import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.events.Field;
import tokentail.events.Request;
import tokentail.ingest.parse.json.Json;

/** The events of one object, made one at a time: those of its parts, and then its own. */
public final class Results {
  private final Json json;
  private final ResultFields values;
  private final Iterator<Mapping.Part> parts;

  /** Collected only for a run that reports no TTFT of its own. */
  private final DoubleStream.@Nullable Builder ttfts;

  private boolean ownEvent;
  private Mapping.@Nullable Part part;
  private Iterator<Json> items = Collections.emptyIterator();
  private @Nullable Results item;

  Results(Json json, ResultFields values, Iterator<Mapping.Part> parts, boolean ownEvent) {
    this.json = json;
    this.values = values;
    this.parts = parts;
    this.ownEvent = ownEvent;
    ttfts =
        values.has(Field.TOOL) && !values.has(Field.TTFT_SECONDS) ? DoubleStream.builder() : null;
  }

  /** The next event, or null after the last. */
  public @Nullable Result next() {
    while (true) {
      Result result = item == null ? null : item.next();
      if (result != null) {
        if (ttfts != null
            && result.body() instanceof Request request
            && request.ttftSeconds() != null) {
          ttfts.add(request.ttftSeconds());
        }
        return result;
      }
      if (part != null && items.hasNext()) {
        item = part.mapping().read(items.next(), values);
      } else if (parts.hasNext()) {
        part = parts.next();
        items = part.items().apply(json);
      } else {
        if (ownEvent && ttfts != null) {
          values.fillIn(Field.TTFT_SECONDS, statistics(ttfts.build().sorted().toArray()));
        }
        result = ownEvent ? values.result() : null;
        ownEvent = false;
        return result;
      }
    }
  }

  private static Benchmark.@Nullable Statistics statistics(double[] sorted) {
    return sorted.length == 0
        ? null
        : Mapping.statisticsOf(
            Arrays.stream(sorted).sum() / sorted.length,
            nearestRank(sorted, 50),
            nearestRank(sorted, 90),
            nearestRank(sorted, 95),
            nearestRank(sorted, 99));
  }

  private static double nearestRank(double[] sorted, long percent) {
    return sorted[(int) ((sorted.length * percent + 99) / 100) - 1];
  }
}
