package tokentail.exporter.compare;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tokentail.events.Failure;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Source;
import tokentail.exporter.results.LikeRuns;
import tokentail.exporter.results.RepeatedRuns;
import tokentail.exporter.results.ResultBook;
import tokentail.exporter.results.Run;
import tokentail.exporter.results.RunKind;

/** The results and logs of one side of a comparison. */
public final class Side {
  private static final int MOST_SERVERS = 1_000;

  /** Of each measure, for all servers together. */
  private static final int MOST_WINDOWS = 100_000;

  private static final class Server {
    private final LoggedWork work = new LoggedWork();
    private @Nullable String model;
  }

  private final String name;
  private final ResultBook results = new ResultBook();
  private final Map<String, Server> servers = new TreeMap<>();

  /** By name, the node of the first server that had it. A namesake is named with its node. */
  private final Map<String, String> firstNodes = new HashMap<>();

  /** The name is the path that the user gave. */
  public Side(String name) {
    this.name = name;
  }

  public void add(Observation event) {
    if (event.origin() != Origin.LOG) {
      results.add(event);
      return;
    }
    String node = event.source().labels().getOrDefault(Source.NODE, "");
    String key = event.source().server();
    key = firstNodes.computeIfAbsent(key, unused -> node).equals(node) ? key : key + " on " + node;
    int known = servers.size();
    Server server = servers.computeIfAbsent(key, unused -> new Server());
    if (servers.size() > MOST_SERVERS) {
      throw new Failure(name + " holds the logs of more than 1,000 servers: give fewer");
    }
    if (servers.size() > known) {
      servers.values().forEach(each -> each.work.keepAtMost(MOST_WINDOWS / servers.size()));
    }
    server.model = event.model() == null ? server.model : event.model();
    server.work.add(event);
  }

  String name() {
    return name;
  }

  /** Like runs are pooled over the whole side, whichever folders they are in. Call it once. */
  List<RepeatedRuns> runs() {
    Map<RunKind, List<Run>> pooled = new LinkedHashMap<>();
    List<LikeRuns> all = results.finish();
    all.stream()
        .filter(like -> !sumsUpStages(like, all))
        .forEach(
            like ->
                pooled
                    .computeIfAbsent(like.kind(), unused -> new ArrayList<>())
                    .addAll(like.runs()));
    return pooled.entrySet().stream()
        .flatMap(kind -> RepeatedRuns.among(kind.getKey(), kind.getValue()).stream())
        .toList();
  }

  /**
   * A sweep's summary has figures that depend on which rates were run. Its stages are compared
   * instead.
   */
  private static boolean sumsUpStages(LikeRuns summary, List<LikeRuns> all) {
    if (summary.kind().hasLoad() || summary.kind().get("tool") == null) {
      return false;
    }
    RunKind family = summary.kind().asAsked();
    List<LikeRuns> stages =
        all.stream()
            .filter(
                like ->
                    like.kind().hasLoad()
                        && like.kind()
                            .asAsked()
                            .without(List.of("concurrency", "request_rate"))
                            .equals(family))
            .toList();
    return stages.size() > 1 && requests(stages) == requests(List.of(summary));
  }

  private static long requests(List<LikeRuns> kinds) {
    return kinds.stream()
        .flatMap(like -> like.runs().stream())
        .mapToLong(run -> requireNonNullElse(run.requests(), 0L))
        .sum();
  }

  Set<String> serverNames() {
    return servers.keySet();
  }

  /** The logs by server, or else by model, so that replicas with new names are still paired. */
  Map<String, List<LoggedWork>> logs(boolean byServer) {
    Map<String, List<LoggedWork>> logs = new TreeMap<>();
    servers.forEach(
        (server, log) ->
            logs.computeIfAbsent(
                    byServer || log.model == null ? server : log.model, unused -> new ArrayList<>())
                .add(log.work));
    return logs;
  }
}
