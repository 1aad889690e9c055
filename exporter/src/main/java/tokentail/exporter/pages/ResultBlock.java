package tokentail.exporter.pages;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.text.Words;
import tokentail.exporter.labels.NaturalOrder;
import tokentail.exporter.results.LikeRuns;
import tokentail.exporter.results.OddRuns;
import tokentail.exporter.results.Quantity;
import tokentail.exporter.results.ResultBook;
import tokentail.exporter.results.ResultSource;
import tokentail.exporter.results.RowFigures;
import tokentail.exporter.results.Run;
import tokentail.exporter.results.RunKind;
import tokentail.exporter.results.Sweep;

/**
 * The results of one source's model and tool, as a report and the live page show them.
 *
 * @param shared the traits that all its runs have in common
 */
public record ResultBlock(
    String name,
    String host,
    int files,
    Map<String, String> labels,
    @JsonUnwrapped RunKind shared,
    List<String> findings,
    List<SweepPlot> sweeps,
    List<KindRow> kinds) {
  private static final int MOST_FINDINGS = 20;
  private static final int RUNS_PLOTTED = 50;
  private static final double NOTABLE_FAILURES = 0.05;

  /**
   * How throughput and latency follow the load.
   *
   * @param by the trait that is the load
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record SweepPlot(
      String name,
      String by,
      @Nullable String latency,
      @Nullable Double knee,
      List<Point> levels) {}

  /** One load of a sweep. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Point(double load, @Nullable Double throughput, @Nullable Double seconds) {}

  /**
   * The runs of one kind.
   *
   * @param percentilesOfLatest how many rows the percentiles cover, if that is not all
   * @param figures the median of each measure, by its key
   * @param eachRun the values of the main measures, oldest first
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record KindRow(
      @JsonUnwrapped RunKind kind,
      int runs,
      long requests,
      long failedRequests,
      @Nullable Long percentilesOfLatest,
      Map<String, Double> figures,
      Map<String, List<Double>> eachRun) {}

  private record Key(ResultSource source, RunKind shared) {}

  /** Blocks with findings come first. */
  public static List<ResultBlock> of(ResultBook book) {
    Map<Key, List<LikeRuns>> blocks =
        book.finish().stream()
            .collect(
                Collectors.groupingBy(
                    like ->
                        new Key(
                            like.source(),
                            like.kind()
                                .without(
                                    List.of("tag", "workload", "concurrency", "request_rate"))),
                    LinkedHashMap::new,
                    Collectors.toList()));
    Set<String> folders =
        blocks.keySet().stream().map(key -> key.source().collection()).collect(Collectors.toSet());
    return blocks.entrySet().stream()
        .map(block -> of(block.getKey(), block.getValue(), folders))
        .sorted(
            Comparator.comparing((ResultBlock block) -> block.findings.isEmpty())
                .thenComparing(ResultBlock::name, NaturalOrder.NAMES))
        .toList();
  }

  private static ResultBlock of(Key key, List<LikeRuns> kinds, Set<String> folders) {
    List<String> files =
        kinds.stream()
            .flatMap(like -> like.runs().stream())
            .map(Run::server)
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    List<Sweep> sweeps = Sweep.among(kinds);
    List<KindRow> rows = kinds.stream().map(ResultBlock::row).toList();
    return new ResultBlock(
        files.size() == 1 ? files.get(0) : folderName(key.source().collection(), folders),
        key.source().host(),
        files.size(),
        key.source().labels(),
        key.shared(),
        Stream.of(
                failures(rows),
                OddRuns.sentences(kinds).stream(),
                sweeps.stream().map(Sweep::sentence))
            .flatMap(sentences -> sentences)
            .limit(MOST_FINDINGS)
            .toList(),
        sweeps.stream().limit(MOST_FINDINGS).map(ResultBlock::plot).toList(),
        rows);
  }

  private static Stream<String> failures(List<KindRow> rows) {
    return rows.stream()
        .filter(row -> failedShare(row) > NOTABLE_FAILURES)
        .map(
            row -> {
              String name = row.kind().without(List.of("model", "tool")).inWords();
              return "%s of %s failed%s."
                  .formatted(
                      Words.amount((double) row.failedRequests()),
                      Words.count((double) row.requests(), "request"),
                      name.isEmpty() ? "" : " (" + name + ")");
            });
  }

  /** Whether over half of the requests of some kind of run failed. */
  public boolean mostlyFailed() {
    return kinds.stream().anyMatch(row -> failedShare(row) > 0.5);
  }

  /** 0 for runs that do not say how many requests they sent. */
  private static double failedShare(KindRow row) {
    return row.requests() == 0 ? 0 : (double) row.failedRequests() / (double) row.requests();
  }

  /** Folders of one name are told apart by as much of their paths as it takes. */
  private static String folderName(String folder, Set<String> all) {
    int start = folder.length() - 1;
    String name;
    do {
      start = folder.lastIndexOf('/', start - 1);
      name = folder.substring(start + 1);
    } while (start > 0 && isEndOfAnother("/" + name, folder, all));
    return name;
  }

  private static boolean isEndOfAnother(String end, String folder, Set<String> all) {
    return all.stream().anyMatch(other -> other.endsWith(end) && !other.equals(folder));
  }

  private static SweepPlot plot(Sweep sweep) {
    Quantity latency = sweep.latency();
    Sweep.Level knee = sweep.knee();
    List<Point> points =
        sweep.levels().stream()
            .map(
                level ->
                    new Point(
                        level.load(),
                        PageJson.rounded(sweep.throughputTps(level)),
                        latency == null
                            ? null
                            : PageJson.rounded(requireNonNull(level.plotted(latency)))))
            .toList();
    return new SweepPlot(
        sweep.family().without(List.of("model", "tool")).inWords(),
        sweep.trait(),
        latency == null ? null : latency.title(),
        knee == null ? null : knee.load(),
        points);
  }

  private static KindRow row(LikeRuns like) {
    Map<String, Double> medians = new LinkedHashMap<>();
    Map<String, List<Double>> each = new LinkedHashMap<>();
    LikeRuns.values(like.runs())
        .forEach(
            (measure, values) -> {
              Optional.ofNullable(PageJson.rounded(LikeRuns.median(values)))
                  .ifPresent(median -> medians.put(measure.key(), median));
              if (values.size() > 1 && List.of("", "p50").contains(measure.statistic())) {
                each.put(
                    measure.key(),
                    values.subList(Math.max(0, values.size() - RUNS_PLOTTED), values.size()));
              }
            });
    Long covered =
        like.runs().stream()
            .map(Run::rows)
            .filter(rows -> rows != null && rows.measured() < rows.requests() - rows.failed())
            .map(RowFigures::measured)
            .reduce((earlier, later) -> later)
            .orElse(null);
    return new KindRow(
        like.kind(),
        like.runs().size(),
        like.runs().stream().mapToLong(run -> requireNonNullElse(run.requests(), 0L)).sum(),
        like.runs().stream().mapToLong(run -> requireNonNullElse(run.failedRequests(), 0L)).sum(),
        covered,
        medians,
        each);
  }
}
