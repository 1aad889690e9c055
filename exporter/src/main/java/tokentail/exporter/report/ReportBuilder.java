package tokentail.exporter.report;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tokentail.events.Event;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.PathStatus;
import tokentail.events.Source;
import tokentail.events.text.Words;
import tokentail.exporter.advice.Advisor;
import tokentail.exporter.cause.Grouping;
import tokentail.exporter.cause.MachineFault;
import tokentail.exporter.fleet.ExportSettings;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.labels.NaturalOrder;
import tokentail.exporter.pages.AdviceRow;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.pages.PathRow;
import tokentail.exporter.pages.ResultBlock;
import tokentail.exporter.replay.Progress;
import tokentail.exporter.replay.Selection;
import tokentail.exporter.replay.Timeline;
import tokentail.exporter.results.ResultBook;

/** Gathers events in any order, and then says what happened. Use an instance once. */
public final class ReportBuilder implements AutoCloseable {
  /** All servers together get about this many points, which keeps the page under 10 MB. */
  private static final int POINTS = 180_000;

  private static final int MOST_FAULTS = 1000;

  private final Selection selection;
  private final ExportSettings settings;
  private final Progress progress;
  private final Timeline timeline;
  private final ResultBook results = new ResultBook();
  private final Measurements measurements = new Measurements();
  private final Set<Source> sources = new HashSet<>();
  private final Map<Labels, ServerHistory> records = new HashMap<>();
  private final Set<ServerHistory> everyRecord = new HashSet<>();
  private final EndedIncidents.Tally tally;
  private final ReportFormat format;
  private final List<MachineFault> faults = new ArrayList<>();
  private final UsageLedger usage = new UsageLedger();
  private final LongSummaryStatistics allLines = new LongSummaryStatistics();
  private @Nullable Source lastSource;
  private long nowMillis;

  public ReportBuilder(
      Selection selection, ExportSettings settings, ReportFormat format, Progress progress) {
    this.format = format;
    this.tally = new EndedIncidents.Tally(format.joinsWorkers());
    this.selection = selection;
    this.settings = settings;
    this.progress = progress;
    this.timeline = new Timeline(selection, settings, UnaryOperator.identity());
    timeline.stopAtEndsOfLogs(event -> event.backfill() || event.stale());
  }

  /**
   * Says that the events come straight from files. No agent has watched those, so a log that ends
   * may simply have been copied then.
   */
  public void readsFiles() {
    timeline.stopAtEndsOfLogs(event -> true);
  }

  /** Takes an event. Those that the selection does not want are dropped. */
  public void add(Event event) {
    if (!(event instanceof Observation seen) || !selection.matches(event)) {
      return;
    }
    MachineFault fault = MachineFault.of(seen);
    if (fault != null) {
      fault.addTo(faults, MOST_FAULTS);
      return;
    }
    allLines.accept(event.timeMillis());
    if (seen.origin() != Origin.LOG) {
      if (event.timeMillis() >= selection.fromMillis()
          && event.timeMillis() < selection.toMillis()) {
        results.add(seen);
      }
    } else {
      if (!seen.source().equals(lastSource) && sources.size() < 5 * settings.maxServers()) {
        sources.add(seen.source());
        lastSource = seen.source();
      }
      timeline.add(event);
    }
  }

  /**
   * Plays the events, and returns the report.
   *
   * @param files what came of each file
   * @param lineAt gives the number of the line at an offset of a file, or null
   */
  public Report finish(List<PathStatus> files, BiFunction<String, Long, @Nullable Long> lineAt) {
    long servers =
        sources.stream()
            .map(source -> List.of(source.host(), source.server(), source.labels()))
            .distinct()
            .count();
    long sampleMillis = play((int) Math.max(1, servers));
    List<ServerHistory> inRange =
        everyRecord.stream()
            .filter(ServerHistory::isInRange)
            .sorted(comparing(ServerHistory::source, NaturalOrder.SERVERS))
            .toList();
    LogLines lines = new LogLines(sources, lineAt);
    List<ReportedIncident> incidents =
        inRange.stream()
            .flatMap(
                record ->
                    record
                        .incidents(format.joinsWorkers(), settings.idleAfter().toMillis(), lines)
                        .stream())
            .sorted(comparing(incident -> incident.row().start()))
            .toList();
    Map<ServerHistory, Double> shares = sharesOfModels(inRange);
    List<ReportedServer> rows =
        inRange.stream()
            .map(
                record ->
                    record.report(
                        settings.objectives(),
                        selection.to() != null,
                        sampleMillis,
                        format.hasPlots(),
                        shares.get(record)))
            .toList();
    List<ResultBlock> blocks = ResultBlock.of(results);
    List<AdviceRow> advice =
        Advisor.advise(inRange.stream().map(ServerHistory::asPatient).toList()).stream()
            .map(AdviceRow::of)
            .toList();
    Caveats caveats = Caveats.of(files, inRange, timeline.droppedServers());
    return new Report(
        1,
        Headline.of(tally.kinds, rows, blocks, caveats, allLines)
            + (advice.isEmpty() ? "" : " " + Words.count(advice.size(), "piece") + " of advice."),
        caveats.incomplete(),
        rows.stream().map(ReportedServer::first).min(Comparator.naturalOrder()).orElse(null),
        rows.stream().map(ReportedServer::last).max(Comparator.naturalOrder()).orElse(null),
        tally.kinds,
        incidents,
        ReportedGroup.of(
            Grouping.of(inRange.stream().map(ServerHistory::asSuspect).toList(), faults),
            incidents),
        advice,
        usage.usage(capacities(rows)),
        rows,
        blocks,
        files.stream().map(PathRow::of).toList());
  }

  /** For each model, the most requests that one of its servers has run at once. */
  private static Map<String, Double> capacities(List<ReportedServer> servers) {
    return servers.stream()
        .filter(server -> server.model() != null)
        .collect(
            Collectors.toMap(
                server -> requireNonNull(server.model()),
                server -> server.peak().getOrDefault("running", 0.0),
                Math::max));
  }

  /** Each server's part of its model's tokens, where a model has several. */
  private static Map<ServerHistory, Double> sharesOfModels(List<ServerHistory> servers) {
    Map<ServerHistory, Double> shares = new HashMap<>();
    for (List<ServerHistory> replicas :
        servers.stream()
            .filter(server -> server.model() != null)
            .collect(groupingBy(server -> requireNonNull(server.model())))
            .values()) {
      ToDoubleFunction<ServerHistory> tokens =
          server -> requireNonNullElse(server.generatedTokens(), 0L);
      double all = replicas.stream().mapToDouble(tokens).sum();
      if (replicas.size() > 1 && all > 0) {
        replicas.forEach(
            server ->
                shares.put(
                    server, requireNonNull(PageJson.rounded(tokens.applyAsDouble(server) / all))));
      }
    }
    return shares;
  }

  /**
   * Returns the milliseconds between reviews: 15 s, less for a short log, and more for a large
   * fleet.
   */
  private long play(int servers) {
    int points = Math.max(32, Math.min(8000, POINTS / servers));
    timeline.listen(source -> historyOf(source, points));
    timeline.warmUp();
    long first = timeline.skipEmptiness(selection.fromMillis());
    long last = timeline.lastMillis();
    long step =
        Math.max(1, Math.min(15, (last - Math.min(first, last)) / 2_000_000))
            * (1 + servers / 1000)
            * 1000;
    for (long next = first; next <= last; next = timeline.skipEmptiness(nowMillis + 1)) {
      long before = nowMillis;
      nowMillis = Math.min(last, Math.max(next, nowMillis + step));
      timeline.advanceTo(nowMillis);
      timeline.review();
      usage.sample(
          nowMillis,
          Math.min(step, nowMillis - before) / 1000.0,
          records.values().stream()
              .map(record -> record.asReplica(nowMillis, settings))
              .filter(Objects::nonNull));
      progress.report("judging", timeline.shareApplied());
    }
    timeline.abandon();
    progress.report("judging", 1);
    return step;
  }

  private ServerHistory historyOf(Labels source, int points) {
    ServerHistory record =
        records.computeIfAbsent(
            source,
            unused ->
                new ServerHistory(
                    source,
                    points,
                    selection.fromMillis(),
                    tally,
                    measurements,
                    usage,
                    this::moved));
    everyRecord.add(record);
    record.appearsAt(nowMillis);
    return record;
  }

  private void moved(ServerHistory record) {
    records.values().remove(record);
    records.put(record.source(), record);
  }

  @Override
  public void close() {
    timeline.close();
    measurements.close();
  }
}
