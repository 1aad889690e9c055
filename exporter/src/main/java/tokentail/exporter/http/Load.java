package tokentail.exporter.http;

import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.detect.ServerState;
import tokentail.exporter.fleet.ServerView;
import tokentail.exporter.fleet.WorkerView;
import tokentail.exporter.story.Column;
import tokentail.exporter.story.Points;

/**
 * A server's workers taken together. What none of them reports is null.
 *
 * @param tokenUsage of the fullest worker
 * @param speedTps per request, on the slowest worker
 */
record Load(
    @Nullable Double running,
    @Nullable Double queued,
    @Nullable Double tokenUsage,
    @Nullable Double throughputTps,
    @Nullable Double speedTps) {
  private static final long ANSWERS_SECONDS = 60;
  private static final double LEAST_SECONDS = 10;

  static Load of(ServerView server, long nowMillis) {
    Double throughput = combine(server.workers(), WorkerView::throughputTps, Double::sum);
    List<WorkerView> workers = server.workers();
    return new Load(
        combine(workers, WorkerView::runningRequests, Double::sum),
        combine(workers, WorkerView::queuedRequests, Double::sum),
        combine(workers, WorkerView::tokenUsage, Double::max),
        throughput == null && server.state() == ServerState.SERVING
            ? answeredTps(server.story().points(), server.stampAt(nowMillis))
            : throughput,
        server.requestSpeedTps() != null
            ? server.requestSpeedTps()
            : combine(workers, WorkerView::decodeSpeedTps, Double::min));
  }

  /**
   * For a server that logs only requests: the tokens of the answers of the last minute or so, a
   * second.
   */
  static @Nullable Double answeredTps(Points points, long untilMillis) {
    long step = points.stepSeconds();
    long from =
        Math.max(
            (untilMillis / 1000 - ANSWERS_SECONDS) / step * step,
            points.size() == 0 ? 0 : points.second(0));
    double tokens = points.over(Column.TOKENS, 1000 * from, untilMillis + 1);
    return Double.isNaN(tokens)
        ? null
        : tokens / Math.max(LEAST_SECONDS, untilMillis / 1000.0 - from);
  }

  private static @Nullable Double combine(
      List<WorkerView> workers,
      Function<WorkerView, @Nullable Double> gauge,
      BinaryOperator<Double> how) {
    return workers.stream().map(gauge).filter(Objects::nonNull).reduce(how).orElse(null);
  }
}
