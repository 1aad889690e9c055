package tokentail.exporter.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.labels.NaturalOrder;
import tokentail.exporter.pages.PageJson;
import tokentail.exporter.story.Column;
import tokentail.exporter.story.Points;

/** One model on the live page: its replicas taken together. */
record ModelRow(String model, List<ServerRow> replicas) {
  private static final long RECENT_MILLIS = Duration.ofMinutes(5).toMillis();
  private static final long EARLIER_MILLIS = Duration.ofHours(1).toMillis();

  /** Under this share of its earlier figure, something has fallen. */
  private static final double FALLEN = 0.7;

  private static final double QUEUES = 0.25;

  private static final Set<IncidentKind> LOSSES =
      EnumSet.of(
          IncidentKind.CRASHED,
          IncidentKind.STALLED,
          IncidentKind.UNHEALTHY,
          IncidentKind.SILENT,
          IncidentKind.SLOW,
          IncidentKind.SLOW_ROLLOUT,
          IncidentKind.DECAY);

  /** Worst first. Servers with no model, and old logs, are in none. */
  static List<ModelRow> among(List<ServerRow> servers) {
    return servers.stream()
        .filter(row -> row.view().labels().get("model") != null && !row.view().stale())
        .sorted(ServerRow.WORST_FIRST)
        .collect(Collectors.groupingBy(row -> requireNonNull(row.view().labels().get("model"))))
        .entrySet()
        .stream()
        .map(model -> new ModelRow(model.getKey(), model.getValue()))
        .sorted(
            Comparator.comparing((ModelRow row) -> row.replicas().get(0), ServerRow.WORST_FIRST)
                .thenComparing(ModelRow::model, NaturalOrder.NAMES))
        .toList();
  }

  void write(ObjectNode json, long stepSeconds, long nowMillis) {
    json.put("model", model);
    ServerRow.writeCounts(json, replicas);
    ServerRow.writeSums(json, replicas);
    PageJson.put(json, "headroom", headroom());
    double earlier = tokensPerSecond(EARLIER_MILLIS, RECENT_MILLIS, nowMillis);
    double recent = tokensPerSecond(RECENT_MILLIS, 0, nowMillis);
    if (recent < FALLEN * earlier) {
      PageJson.put(json, "fell_by", 1 - recent / earlier);
      json.put(
          "what_fell", hasLostCapacity() ? "capacity" : hasSlowed(nowMillis) ? "speed" : "demand");
    }
    history(json.putArray("history"), stepSeconds, nowMillis);
  }

  /**
   * A replica that is hung, dead or slow has cost capacity. So has one that was stopped, if
   * requests now queue.
   */
  private boolean hasLostCapacity() {
    return ServerRow.sum(replicas, Load::queued) > 0
        || replicas.stream()
            .flatMap(row -> row.view().verdicts().open().stream())
            .anyMatch(incident -> LOSSES.contains(incident.kind()));
  }

  /**
   * The mean between two times, given by how long ago they were. It is 0 while under five minutes
   * of it are known.
   */
  private double tokensPerSecond(long fromAgoMillis, long toAgoMillis, long nowMillis) {
    double tokens = 0;
    long longest = 0;
    for (ServerRow row : replicas) {
      Points points = row.view().story().points();
      long now = row.view().stampAt(nowMillis);
      long step = 1000 * points.stepSeconds();
      long from =
          Math.max(
              (now - fromAgoMillis) / step * step,
              points.size() == 0 ? now : 1000 * points.second(0));
      long to = toAgoMillis == 0 ? now + 1 : (now - toAgoMillis) / step * step;
      double own = points.over(Column.TOKENS, from, to);
      tokens += Double.isNaN(own) ? 0 : own;
      longest = Math.max(longest, to - from);
    }
    return longest < RECENT_MILLIS ? 0 : 1000 * tokens / longest;
  }

  /**
   * The share of its working replicas' room that is free, by the KV cache or the running limit,
   * whichever is nearer. NaN if neither is known.
   */
  private double headroom() {
    return replicas.stream()
        .filter(
            row ->
                row.view().state() == ServerState.SERVING || row.view().state() == ServerState.IDLE)
        .mapToDouble(ModelRow::used)
        .filter(Double::isFinite)
        .map(used -> Math.max(0, 1 - used))
        .average()
        .orElse(Double.NaN);
  }

  private static double used(ServerRow row) {
    Load load = row.load();
    double limit = row.view().evidence().runningLimit() * Math.max(1, row.view().workers().size());
    double ofLimit = limit > 0 && load.running() != null ? load.running() / limit : Double.NaN;
    // A queue that is a good part of the load shows a limit, whether or not the log names it.
    boolean queues =
        requireNonNullElse(load.queued(), 0.0)
                > QUEUES * Math.max(1, requireNonNullElse(load.running(), 0.0))
            || row.view().verdicts().open().stream()
                .anyMatch(incident -> incident.kind() == IncidentKind.OVERLOADED);
    return queues
        ? 1
        : DoubleStream.of(ofLimit, requireNonNullElse(load.tokenUsage(), Double.NaN))
            .filter(Double::isFinite)
            .max()
            .orElse(Double.NaN);
  }

  private void history(ArrayNode json, long stepSeconds, long nowMillis) {
    double[] sums = new double[Sparkline.LENGTH];
    int longest = 0;
    for (ServerRow row : replicas) {
      ArrayNode own = json.arrayNode();
      Sparkline.write(own, row.view(), stepSeconds, nowMillis);
      longest = Math.max(longest, own.size());
      for (int i = 0; i < own.size(); i++) {
        sums[sums.length - own.size() + i] += own.get(i).asDouble();
      }
    }
    Arrays.stream(sums, sums.length - longest, sums.length).forEach(sum -> json.add((float) sum));
  }

  /**
   * With less demand, each request gets faster. If it got slower with no incident, the work has
   * become heavier, as with longer prompts.
   */
  private boolean hasSlowed(long nowMillis) {
    return replicas.stream()
            .mapToDouble(
                row -> {
                  Points points = row.view().story().points();
                  long now = row.view().stampAt(nowMillis);
                  return points.over(Column.SPEED, now - RECENT_MILLIS, Long.MAX_VALUE)
                      / points.over(Column.SPEED, now - EARLIER_MILLIS, now - RECENT_MILLIS);
                })
            .filter(Double::isFinite)
            .average()
            .orElse(1)
        < Math.sqrt(FALLEN);
  }
}
