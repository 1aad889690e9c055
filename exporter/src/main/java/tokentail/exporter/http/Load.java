package tokentail.exporter.http;

import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.fleet.ServerView;
import tokentail.exporter.fleet.WorkerView;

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

  static Load of(ServerView server) {
    List<WorkerView> workers = server.workers();
    return new Load(
        combine(workers, WorkerView::runningRequests, Double::sum),
        combine(workers, WorkerView::queuedRequests, Double::sum),
        combine(workers, WorkerView::tokenUsage, Double::max),
        combine(workers, WorkerView::throughputTps, Double::sum),
        server.requestSpeedTps() != null
            ? server.requestSpeedTps()
            : combine(workers, WorkerView::decodeSpeedTps, Double::min));
  }

  private static @Nullable Double combine(
      List<WorkerView> workers,
      Function<WorkerView, @Nullable Double> gauge,
      BinaryOperator<Double> how) {
    return workers.stream().map(gauge).filter(Objects::nonNull).reduce(how).orElse(null);
  }
}
