package tokentail.events;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The summary of one benchmark run.
 *
 * @param workload the data set and the lengths, such as {@code random in=1024 out=128}
 */
public record Benchmark(
    String tool,
    @Nullable String tag,
    @Nullable Long concurrency,
    @Nullable Long requests,
    @Nullable Long failedRequests,
    @Nullable Double durationSeconds,
    @Nullable Long promptTokens,
    @Nullable Long completionTokens,
    @Nullable Double prefillTps,
    @Nullable Double decodeTps,
    @Nullable Double outputTps,
    @Nullable Double totalTps,
    @Nullable Double requestsPerSecond,
    @Nullable Double requestRate,
    @Nullable Statistics ttftSeconds,
    @Nullable Statistics tpotSeconds,
    Map<String, Double> extra,
    @Nullable String workload)
    implements Body {
  /** A run that does not say what its workload was. */
  public Benchmark(
      String tool,
      @Nullable String tag,
      @Nullable Long concurrency,
      @Nullable Long requests,
      @Nullable Long failedRequests,
      @Nullable Double durationSeconds,
      @Nullable Long promptTokens,
      @Nullable Long completionTokens,
      @Nullable Double prefillTps,
      @Nullable Double decodeTps,
      @Nullable Double outputTps,
      @Nullable Double totalTps,
      @Nullable Double requestsPerSecond,
      @Nullable Double requestRate,
      @Nullable Statistics ttftSeconds,
      @Nullable Statistics tpotSeconds,
      Map<String, Double> extra) {
    this(
        tool,
        tag,
        concurrency,
        requests,
        failedRequests,
        durationSeconds,
        promptTokens,
        completionTokens,
        prefillTps,
        decodeTps,
        outputTps,
        totalTps,
        requestsPerSecond,
        requestRate,
        ttftSeconds,
        tpotSeconds,
        extra,
        null);
  }

  /** A latency distribution, as far as the tool reported it. */
  public record Statistics(
      @Nullable Double mean,
      @Nullable Double p50,
      @Nullable Double p90,
      @Nullable Double p95,
      @Nullable Double p99) {}

  /** The same figures under other names. */
  public Benchmark named(@Nullable String tag, @Nullable String workload) {
    return new Benchmark(
        tool,
        tag,
        concurrency,
        requests,
        failedRequests,
        durationSeconds,
        promptTokens,
        completionTokens,
        prefillTps,
        decodeTps,
        outputTps,
        totalTps,
        requestsPerSecond,
        requestRate,
        ttftSeconds,
        tpotSeconds,
        extra,
        workload);
  }

  @Override
  public EventType type() {
    return EventType.BENCHMARK;
  }
}
