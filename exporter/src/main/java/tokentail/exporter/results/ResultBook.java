package tokentail.exporter.results;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tokentail.events.Benchmark;
import tokentail.events.Failure;
import tokentail.events.Observation;
import tokentail.events.Request;
import tokentail.events.Source;

/**
 * Groups the runs of result files into like runs, for a report, a comparison and the live page. It
 * takes either a file's events, in their order, or what a live fleet has kept of the file.
 */
public final class ResultBook {
  /** With these limits, two books fit a heap of 512 MiB. */
  private static final int MOST_RUNS = 50_000;

  private static final int MOST_ROWS = 4_000_000;

  /** Not the number in {@code c32}, which is a concurrency. */
  private static final Pattern CLOSING_NUMBER =
      Pattern.compile(
          "(?i)(?<!\\d|(?:^|[^a-z])(?:c|conc|concurrency)[-_=]?)[-_. ]?\\d[-_.:T\\d]*$");

  private record Key(ResultSource source, RunKind kind) {}

  private final Map<Key, List<Run>> runs = new LinkedHashMap<>();
  private final Map<Source, FileRows> rows = new LinkedHashMap<>();
  private final Map<Source, Long> lastMillis = new HashMap<>();
  private int count;
  private int room;

  public void add(Observation event) {
    RunKind kind = RunKind.of(event);
    Source from = event.source();
    FileRows waiting = rows.computeIfAbsent(from, unused -> new FileRows());
    lastMillis.put(from, event.timeMillis());
    if (event.body() instanceof Request row) {
      Rows like = waiting.of(kind.asLabels());
      countRuns(like.isEmpty() ? 1 : 0);
      like.add(row, this::makeRoom);
    } else if (event.body() instanceof Benchmark summary) {
      Run run = waiting.runOf(summary, kind, from.server(), event.timeMillis());
      countRuns(run.rows() == null ? 1 : 0);
      addRuns(ResultSource.of(from), kind, List.of(run));
    }
  }

  private void countRuns(int more) {
    count += more;
    if (count > MOST_RUNS) {
      throw new Failure(
          "the results hold more than 50,000 runs: give fewer files, or a shorter range");
    }
  }

  private boolean makeRoom(int more) {
    boolean fits = room + more <= MOST_ROWS;
    room += fits ? more : 0;
    return fits;
  }

  /** Adds like runs that are in their order already. */
  public void addRuns(ResultSource source, RunKind kind, List<Run> oldestFirst) {
    List<Run> known = runs.putIfAbsent(new Key(source, kind), new ArrayList<>(oldestFirst));
    if (known != null) {
      oldestFirst.forEach(run -> run.addTo(known));
    }
  }

  /**
   * Adds a file's rows, whose labels add to what {@code model} says of them. Those that no run has
   * taken stand for a run themselves.
   */
  public void addRows(
      ResultSource source,
      RunKind model,
      ResultsView.RowsView set,
      String server,
      long timeMillis) {
    if (set.standAlone()) {
      addRuns(source, model.with(set.labels()), List.of(Run.of(set.figures(), server, timeMillis)));
    }
  }

  /** Call it once, after the last event. */
  public List<LikeRuns> finish() {
    rows.forEach(
        (from, waiting) -> {
          waiting
              .view()
              .forEach(
                  set ->
                      addRows(
                          ResultSource.of(from),
                          RunKind.UNKNOWN,
                          set,
                          from.server(),
                          lastMillis.getOrDefault(from, 0L)));
        });
    List<LikeRuns> all = new ArrayList<>();
    runs.forEach(
        (key, like) ->
            byFile(key.kind(), like)
                .forEach(
                    (kind, ofFiles) ->
                        RepeatedRuns.among(kind, ofFiles)
                            .forEach(
                                part ->
                                    all.add(
                                        new LikeRuns(key.source(), part.kind(), part.runs())))));
    return all;
  }

  /**
   * Bare rows say nothing of what was run, so only their files' names can. Names that differ in
   * more than a closing number or date become tags.
   */
  private static Map<RunKind, List<Run>> byFile(RunKind kind, List<Run> like) {
    if (Stream.of("tool", "tag", "workload").anyMatch(trait -> kind.get(trait) != null)) {
      return Map.of(kind, like);
    }
    Map<RunKind, List<Run>> named =
        like.stream()
            .collect(
                Collectors.groupingBy(
                    run ->
                        kind.with(
                            "tag",
                            CLOSING_NUMBER
                                .matcher(requireNonNullElse(run.server(), ""))
                                .replaceFirst("")),
                    LinkedHashMap::new,
                    Collectors.toList()));
    return named.size() == 1 ? Map.of(kind, like) : named;
  }
}
