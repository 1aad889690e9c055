package tokentail.exporter.report;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tokentail.events.Event;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.PathStatus;
import tokentail.events.Source;
import tokentail.exporter.ExportSettings;
import tokentail.exporter.metrics.LabelText;
import tokentail.exporter.metrics.Labels;
import tokentail.exporter.metrics.ServerView;
import tokentail.exporter.pages.NaturalOrder;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.replay.Progress;
import tokentail.exporter.replay.Selection;
import tokentail.exporter.replay.Timeline;
import tokentail.exporter.results.ResultBook;
import tokentail.exporter.results.ResultsJson;

/** Gathers events in any order, and then says what happened. Use an instance once. */
public final class Report implements AutoCloseable {
  /** All servers together get about this many points, which keeps the page under 10 MB. */
  private static final int POINTS = 180_000;

  private final Selection selection;
  private final ExportSettings settings;
  private final Progress progress;
  private final Timeline timeline;
  private final ResultBook results = new ResultBook();
  private final Measurements measurements = new Measurements();
  private final Set<Source> sources = new HashSet<>();
  private final Map<Labels, ServerRecord> records = new HashMap<>();
  private final Set<ServerRecord> everyRecord = new HashSet<>();
  private final Episodes.Tally tally;
  private final ReportFormat format;
  private @Nullable Source lastSource;
  private long nowMillis;

  public Report(
      Selection selection, ExportSettings settings, ReportFormat format, Progress progress) {
    this.format = format;
    this.tally = new Episodes.Tally(format.joinsWorkers());
    this.selection = selection;
    this.settings = settings;
    this.progress = progress;
    this.timeline = new Timeline(selection, settings, UnaryOperator.identity());
  }

  /** Takes an event. Those that the selection does not want are dropped. */
  public void add(Event event) {
    if (!(event instanceof Observation seen)
        || !selection.matches(event)
        || event.timeMillis() >= selection.toMillis()) {
      return;
    }
    if (seen.origin() != Origin.LOG) {
      if (event.timeMillis() >= selection.fromMillis()) {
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
   * Plays the events, and returns the report's JSON.
   *
   * @param files what came of each file
   * @param lineAt gives the number of the line at an offset of a file, or null
   */
  public ObjectNode finish(
      List<PathStatus> files, BiFunction<String, Long, @Nullable Long> lineAt) {
    long servers =
        sources.stream()
            .map(source -> List.of(source.host(), source.server(), source.labels()))
            .distinct()
            .count();
    long sampleMillis = play((int) Math.max(1, servers));
    List<ServerRecord> inRange =
        everyRecord.stream()
            .filter(ServerRecord::isInRange)
            .sorted(comparing(ServerRecord::source, NaturalOrder.SERVERS))
            .toList();
    List<ObjectNode> incidents =
        inRange.stream()
            .flatMap(
                record ->
                    record
                        .incidents(format.joinsWorkers(), settings.idleAfter().toMillis())
                        .stream())
            .sorted(comparing(incident -> Instant.parse(incident.path("start").asText())))
            .toList();
    locate(incidents, lineAt);

    ObjectNode json = PageJson.object().put("v", 1).put("verdict", "");
    if (!inRange.isEmpty()) {
      json.put(
          "from",
          PageJson.time(inRange.stream().mapToLong(ServerRecord::firstMillis).min().orElseThrow()));
      json.put(
          "to",
          PageJson.time(inRange.stream().mapToLong(ServerRecord::lastMillis).max().orElseThrow()));
    }
    ObjectNode counts = json.putObject("counts");
    tally.kinds.forEach((kind, count) -> counts.put(kind.toString(), count));
    json.putArray("incidents").addAll(incidents);
    ArrayNode rows = json.putArray("servers");
    inRange.forEach(
        record -> rows.add(record.json(settings.objectives(), sampleMillis, format.hasPlots())));
    addShares(rows);
    json.putArray("results").addAll(ResultsJson.of(results.finish()));
    ArrayNode paths = json.putArray("files");
    files.forEach(file -> PageJson.path(paths.addObject(), file));
    return json.put("verdict", Verdict.of(json));
  }

  /** Whether a finished report found nothing to tell of. */
  public static boolean isEmpty(JsonNode report) {
    return report.path("servers").isEmpty() && report.path("results").isEmpty();
  }

  /**
   * Returns how often states were sampled. That is as often as a replay does, or more for a short
   * log.
   */
  private long play(int servers) {
    int points = Math.max(32, Math.min(8000, POINTS / servers));
    timeline.follow(source -> follower(source, points));
    timeline.warmUp();
    long first = timeline.skipEmptiness(selection.fromMillis());
    long last = timeline.lastMillis();
    long step =
        Math.max(1, Math.min(15, (last - Math.min(first, last)) / 2_000_000))
            * (1 + servers / 1000)
            * 1000;
    for (long next = first; next <= last; next = timeline.skipEmptiness(nowMillis + 1)) {
      nowMillis = Math.min(last, Math.max(next, nowMillis + step));
      timeline.advanceTo(nowMillis);
      Map<Labels, ServerView> latest = new HashMap<>();
      timeline.view().servers().forEach(view -> latest.put(view.source(), view));
      latest.forEach((source, view) -> requireNonNull(records.get(source)).sample(nowMillis, view));
      progress.report("judging", timeline.shareApplied());
    }
    progress.report("judging", 1);
    return step;
  }

  private ServerRecord follower(Labels source, int points) {
    ServerRecord record =
        records.computeIfAbsent(
            source,
            unused ->
                new ServerRecord(
                    source, points, selection.fromMillis(), tally, measurements, this::moved));
    everyRecord.add(record);
    record.returnsAt(nowMillis);
    return record;
  }

  private void moved(ServerRecord record) {
    records.values().remove(record);
    records.put(record.source(), record);
  }

  /** An incident names its file as a label does, which cuts a long path short. */
  private void locate(List<ObjectNode> incidents, BiFunction<String, Long, @Nullable Long> lineAt) {
    Map<String, String> paths = new HashMap<>();
    sources.forEach(source -> paths.put(LabelText.value(source.file()), source.file()));
    for (ObjectNode incident : incidents) {
      String label = incident.path("file").asText();
      String file = paths.getOrDefault(label, label);
      Long line = lineAt.apply(file, incident.path("offset").asLong());
      incident.put("file", file);
      if (line != null) {
        incident.put("line", line);
      }
    }
  }

  private static void addShares(ArrayNode servers) {
    for (List<JsonNode> replicas :
        servers
            .valueStream()
            .filter(server -> server.has("model"))
            .collect(groupingBy(server -> server.get("model")))
            .values()) {
      double tokens =
          replicas.stream().mapToDouble(server -> server.path("generated_tokens").asDouble()).sum();
      if (replicas.size() > 1) {
        replicas.forEach(
            server ->
                PageJson.put(
                    (ObjectNode) server,
                    "share_of_model",
                    server.path("generated_tokens").asDouble() / tokens));
      }
    }
  }

  @Override
  public void close() {
    timeline.close();
    measurements.close();
  }
}
