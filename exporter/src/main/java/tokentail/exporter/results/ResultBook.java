package tokentail.exporter.results;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tokentail.events.Benchmark;
import tokentail.events.Failure;
import tokentail.events.Observation;
import tokentail.events.Request;
import tokentail.events.Source;

/**
 * Gathers every run and row of some result files. The events of one file must come in their order.
 */
public final class ResultBook {
  /** With these limits, two books fit a heap of 512 MiB. */
  private static final int MOST_RUNS = 50_000;

  private static final int MOST_ROWS = 4_000_000;

  private record Key(ResultSource source, RunKind kind) {}

  private final Map<Key, List<Run>> runs = new LinkedHashMap<>();
  private final Map<Source, Map<RunKind, Rows>> rows = new LinkedHashMap<>();
  private final Map<Source, Long> lastMillis = new HashMap<>();
  private int count;
  private int room;

  public void add(Observation event) {
    RunKind kind = RunKind.of(event);
    Map<RunKind, Rows> waiting =
        rows.computeIfAbsent(event.source(), unused -> new LinkedHashMap<>(2));
    lastMillis.put(event.source(), event.timeMillis());
    if (event.body() instanceof Request row) {
      waiting.computeIfAbsent(kind, unused -> counted(new Rows())).add(row, this::makeRoom);
    } else if (event.body() instanceof Benchmark run) {
      RowFigures own =
          waiting.keySet().stream()
              .filter(kind::owns)
              .findFirst()
              .map(waiting::remove)
              .map(Rows::take)
              .orElse(null);
      count -= own == null ? 0 : 1;
      file(
          event.source(),
          kind,
          counted(Run.of(run, own, event.source().server(), event.timeMillis())));
    }
  }

  private <T> T counted(T run) {
    if (++count > MOST_RUNS) {
      throw new Failure(
          "the results hold more than 50,000 runs: give fewer files, or a shorter range");
    }
    return run;
  }

  private boolean makeRoom(int more) {
    boolean fits = room + more <= MOST_ROWS;
    room += fits ? more : 0;
    return fits;
  }

  private void file(Source from, RunKind kind, Run run) {
    ResultSource source =
        new ResultSource(
            from.host(), from.labels(), requireNonNullElse(from.collection(), from.server()));
    run.addTo(runs.computeIfAbsent(new Key(source, kind), unused -> new ArrayList<>(1)));
  }

  /** Call it once, after the last event. */
  public List<LikeRuns> finish() {
    rows.forEach(
        (source, waiting) ->
            waiting.forEach(
                (kind, alone) ->
                    file(
                        source,
                        kind,
                        Run.of(
                            alone.take(), source.server(), lastMillis.getOrDefault(source, 0L)))));
    return runs.entrySet().stream()
        .map(like -> new LikeRuns(like.getKey().source(), like.getKey().kind(), like.getValue()))
        .toList();
  }
}
