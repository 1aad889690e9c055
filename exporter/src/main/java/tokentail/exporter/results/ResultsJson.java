package tokentail.exporter.results;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import tokentail.exporter.pages.NaturalOrder;
import tokentail.exporter.pages.PageJson;

/** Results as a report and the live page show them: a block for each source's model and tool. */
public final class ResultsJson {
  private static final int MOST_FINDINGS = 20;
  private static final int RUNS_PLOTTED = 50;

  private record Block(ResultSource source, RunKind shared) {}

  private ResultsJson() {}

  /** Blocks with findings come first. */
  public static List<ObjectNode> of(List<LikeRuns> all) {
    return all.stream()
        .collect(
            groupingBy(
                like ->
                    new Block(
                        like.source(),
                        like.kind()
                            .without(List.of("tag", "workload", "concurrency", "request_rate"))),
                LinkedHashMap::new,
                toList()))
        .entrySet()
        .stream()
        .map(block -> block(block.getKey(), block.getValue()))
        .sorted(
            Comparator.comparing((ObjectNode json) -> json.path("findings").isEmpty())
                .thenComparing(json -> json.path("name").asText(), NaturalOrder.NAMES))
        .toList();
  }

  private static ObjectNode block(Block block, List<LikeRuns> kinds) {
    List<String> files =
        kinds.stream()
            .flatMap(like -> like.runs().stream())
            .map(Run::server)
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    ObjectNode json =
        PageJson.object()
            .put(
                "name",
                files.size() == 1
                    ? files.get(0)
                    : block.source().collection().replaceFirst(".*/(?=.)", ""))
            .put("host", block.source().host())
            .put("files", files.size());
    block.source().labels().forEach(json.putObject("labels")::put);
    block.shared().traits().forEach(json::put);
    List<Sweep> sweeps = Sweep.among(kinds);
    Stream.concat(OddRuns.sentences(kinds).stream(), sweeps.stream().map(Sweep::sentence))
        .limit(MOST_FINDINGS)
        .forEach(json.putArray("findings")::add);
    ArrayNode plots = json.putArray("sweeps");
    sweeps.stream().limit(MOST_FINDINGS).forEach(sweep -> sweep(plots.addObject(), sweep));
    ArrayNode rows = json.putArray("kinds");
    kinds.forEach(like -> kind(rows.addObject(), like));
    return json;
  }

  private static void sweep(ObjectNode json, Sweep sweep) {
    Quantity latency = sweep.latency();
    Sweep.Level knee = sweep.knee();
    json.put("name", sweep.family().without(List.of("model", "tool")).inWords())
        .put("by", sweep.trait());
    if (latency != null) {
      json.put("latency", latency.title());
    }
    if (knee != null) {
      json.put("knee", knee.load());
    }
    ArrayNode levels = json.putArray("levels");
    for (Sweep.Level level : sweep.levels()) {
      ObjectNode point = levels.addObject().put("load", level.load());
      PageJson.put(point, "throughput", sweep.throughputTps(level));
      if (latency != null) {
        PageJson.put(point, "seconds", requireNonNull(level.typical(latency)));
      }
    }
  }

  private static void kind(ObjectNode json, LikeRuns like) {
    like.kind().traits().forEach(json::put);
    json.put("runs", like.runs().size());
    json.put(
        "requests",
        like.runs().stream().mapToLong(run -> requireNonNullElse(run.requests(), 0L)).sum());
    json.put(
        "failed_requests",
        like.runs().stream().mapToLong(run -> requireNonNullElse(run.failedRequests(), 0L)).sum());
    like.runs().stream()
        .map(Run::rows)
        .filter(rows -> rows != null && rows.measured() < rows.requests() - rows.failed())
        .forEach(rows -> json.put("percentiles_of_latest", rows.measured()));
    ObjectNode medians = json.putObject("figures");
    ObjectNode each = json.putObject("each_run");
    like.values()
        .forEach(
            (measure, values) -> {
              PageJson.put(medians, measure.key(), LikeRuns.median(values));
              if (values.size() > 1 && List.of("", "p50").contains(measure.statistic())) {
                values.stream()
                    .skip(Math.max(0, values.size() - RUNS_PLOTTED))
                    .forEach(each.putArray(measure.key())::add);
              }
            });
  }
}
