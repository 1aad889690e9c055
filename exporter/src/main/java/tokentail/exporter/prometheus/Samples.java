package tokentail.exporter.prometheus;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tokentail.events.Lifecycle;
import tokentail.events.Origin;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.fleet.AgentView;
import tokentail.exporter.fleet.Counters;
import tokentail.exporter.fleet.FleetView;
import tokentail.exporter.fleet.RequestStats;
import tokentail.exporter.fleet.ServerView;
import tokentail.exporter.fleet.WorkerView;
import tokentail.exporter.labels.Labels;

/** The one mapping from a view of the fleet to series, for scrapes and replays alike. */
public final class Samples {
  private static final ServerState[] STATES = ServerState.values();
  private static final Lifecycle.Reason[] REASONS = Lifecycle.Reason.values();

  private final Metric metric;
  private final SampleSink sink;

  private Samples(Metric metric, SampleSink sink) {
    this.metric = metric;
    this.sink = sink;
  }

  /** Writes every sample of one family. */
  public static void write(Metric metric, FleetView fleet, SampleSink sink) {
    Samples samples = new Samples(metric, sink);
    if (metric == Metric.ADVICE) {
      fleet
          .advice()
          .forEach(
              advised ->
                  advised
                      .servers()
                      .forEach(
                          server ->
                              samples.put(
                                  server
                                      .makingRoomFor("kind")
                                      .with("kind", advised.advice().kind().toString()),
                                  1)));
      return;
    }
    fleet.servers().forEach(samples::server);
    fleet.agents().forEach(samples::agent);
  }

  private void agent(AgentView agent) {
    Long value =
        switch (metric) {
          case AGENT_UP -> agent.up() ? 1L : 0L;
          case AGENT_LAG -> agent.lagBytes();
          case AGENT_LOST -> agent.lostBytes();
          case AGENT_GAPS -> agent.gaps();
          default -> null;
        };
    put(Labels.of("host", agent.host()), value);
  }

  private void server(ServerView server) {
    Labels labels = server.labels();
    Counters counters = server.counters();
    switch (metric) {
      case SERVER_STATE -> states(server);
      case SERVER_INFO -> put(labels.with("file", server.file()).with(server.identity()), 1);
      case LAST_EVENT -> put(labels, server.lastEventMillis() / 1000.0);
      case RUNNING -> workers(server, WorkerView::runningRequests);
      case QUEUED -> workers(server, WorkerView::queuedRequests);
      case TOKEN_USAGE -> workers(server, WorkerView::tokenUsage);
      case USED_TOKENS -> workers(server, WorkerView::usedTokens);
      case GENERATION_RATE -> workers(server, WorkerView::throughputTps);
      case DECODE_SPEED -> {
        workers(server, WorkerView::decodeSpeedTps);
        put(labels, server.requestSpeedTps());
      }
      case PREFIX_CACHE_HITS -> workers(server, WorkerView::prefixCacheHitRate);
      case ACCEPT_LENGTH -> workers(server, WorkerView::acceptLength);
      case GENERATED_TOKENS -> put(labels, whole(counters.generatedTokens()));
      case PROMPT_TOKENS -> put(labels, whole(counters.promptTokens()));
      case CACHED_TOKENS -> put(labels, counters.cachedTokens());
      case PREEMPTIONS -> put(labels, counters.preemptions());
      case CRASHES -> crashes(server);
      case NOTICES ->
          counters.forEachNotice(
              (kind, count) -> put(labels.makingRoomFor("kind").with("kind", kind), count));
      case HTTP_REQUESTS -> counters.forEachHttpSet((set, count) -> put(labels.with(set), count));
      case REQUESTS ->
          counters.forEachRequestSet((set, stats) -> outcomes(labels.with(set), stats));
      case REQUEST_TTFT,
          REQUEST_DURATION,
          REQUEST_QUEUE,
          REQUEST_TIME_PER_TOKEN,
          REQUEST_PROMPT_TOKENS,
          REQUEST_COMPLETION_TOKENS ->
          counters.forEachRequestSet(
              (set, stats) -> histogram(labels.with(set), stats.histogram(metric.histogram())));
      case BENCHMARK_PREFILL,
          BENCHMARK_DECODE,
          BENCHMARK_OUTPUT,
          BENCHMARK_TOTAL,
          BENCHMARK_TTFT,
          BENCHMARK_RUNS,
          BENCHMARK_LIKE_RUNS,
          BENCHMARK_SUPERSEDED,
          BENCHMARK_LATENCY,
          RESULT_TTFT,
          RESULT_DURATION,
          RESULT_SPEED ->
          new ResultSamples(metric, server, sink).write();
      case EXPECTED_SPEED,
          SPEED_RATIO,
          INCIDENT_ACTIVE,
          INCIDENT_INFO,
          INCIDENT_START,
          INCIDENTS,
          RECENT_CRASH ->
          IncidentSamples.write(metric, server, sink);
      case STALE -> put(labels, server.stale() ? 1 : null);
      case ADVICE, AGENT_UP, AGENT_LAG, AGENT_LOST, AGENT_GAPS -> {}
    }
  }

  private void outcomes(Labels labels, RequestStats stats) {
    put(labels.with("outcome", "ok"), stats.ok());
    // A server's first failure must show as an increase. Nothing alerts on a benchmark's.
    if (stats.failed() > 0 || Origin.LOG.toString().equals(labels.get("origin"))) {
      put(labels.with("outcome", "failed"), stats.failed());
    }
  }

  private void histogram(Labels labels, RequestStats.@Nullable Histogram histogram) {
    if (histogram == null) {
      return;
    }
    long count = 0;
    for (int i = 0; i < metric.bucketLabels().size(); i++) {
      count += histogram.countIn(i);
      sink.sample(metric.bucketName(), labels.with(metric.bucketLabels().get(i)), (double) count);
    }
    sink.sample(metric.text() + "_count", labels, (double) count);
    sink.sample(metric.text() + "_sum", labels, histogram.sum());
  }

  private void states(ServerView server) {
    if (server.state() != null) {
      for (ServerState state : STATES) {
        put(server.labels().with("state", state.toString()), state == server.state() ? 1 : 0);
      }
    }
  }

  /** Every reason is there from the start, so that the first crash shows as an increase. */
  private void crashes(ServerView server) {
    if (server.state() != null) {
      for (Lifecycle.Reason reason : REASONS) {
        put(server.labels().with("reason", reason.toString()), server.counters().crashes(reason));
      }
    }
  }

  private void workers(ServerView server, Function<WorkerView, @Nullable Double> gauge) {
    for (WorkerView worker : server.workers()) {
      put(server.labels().with(worker.labels()), gauge.apply(worker));
    }
  }

  private static @Nullable Double whole(@Nullable Double estimate) {
    return estimate == null ? null : Math.rint(estimate);
  }

  private void put(Labels labels, @Nullable Number value) {
    if (value != null) {
      sink.sample(metric.text(), labels, value.doubleValue());
    }
  }
}
