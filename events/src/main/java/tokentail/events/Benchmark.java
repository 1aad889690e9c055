package tokentail.events;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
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

  /** A latency distribution, as far as the tool reported it. */
  public record Statistics(
      @Nullable Double mean,
      @Nullable Double p50,
      @Nullable Double p90,
      @Nullable Double p95,
      @Nullable Double p99) {
    static @Nullable Statistics of(Map<String, Double> byName) {
      return byName.isEmpty()
          ? null
          : new Statistics(
              byName.get("mean"),
              byName.get("p50"),
              byName.get("p90"),
              byName.get("p95"),
              byName.get("p99"));
    }

    /** Those that were reported, from the mean to p99. */
    public Map<String, Double> byName() {
      Map<String, Double> all = new LinkedHashMap<>();
      Optional.ofNullable(mean).ifPresent(value -> all.put("mean", value));
      Optional.ofNullable(p50).ifPresent(value -> all.put("p50", value));
      Optional.ofNullable(p90).ifPresent(value -> all.put("p90", value));
      Optional.ofNullable(p95).ifPresent(value -> all.put("p95", value));
      Optional.ofNullable(p99).ifPresent(value -> all.put("p99", value));
      return all;
    }
  }

  public static Benchmark of(FieldSource in) {
    return new Benchmark(
        FieldSource.required(Field.TOOL, in.text(Field.TOOL)),
        in.text(Field.TAG),
        in.count(Field.CONCURRENCY),
        in.count(Field.REQUESTS),
        in.count(Field.FAILED_REQUESTS),
        in.number(Field.DURATION_SECONDS),
        in.count(Field.PROMPT_TOKENS),
        in.count(Field.COMPLETION_TOKENS),
        in.number(Field.PREFILL_TPS),
        in.number(Field.DECODE_TPS),
        in.number(Field.OUTPUT_TPS),
        in.number(Field.TOTAL_TPS),
        in.number(Field.REQUESTS_PER_SECOND),
        in.number(Field.REQUEST_RATE),
        Statistics.of(in.numbers(Field.TTFT_SECONDS)),
        Statistics.of(in.numbers(Field.TPOT_SECONDS)),
        in.numbers(Field.EXTRA),
        in.text(Field.WORKLOAD));
  }

  @Override
  public void writeTo(FieldSink out) {
    out.text(Field.TOOL, tool);
    out.text(Field.TAG, tag);
    out.text(Field.WORKLOAD, workload);
    out.count(Field.CONCURRENCY, concurrency);
    out.count(Field.REQUESTS, requests);
    out.count(Field.FAILED_REQUESTS, failedRequests);
    out.number(Field.DURATION_SECONDS, durationSeconds);
    out.count(Field.PROMPT_TOKENS, promptTokens);
    out.count(Field.COMPLETION_TOKENS, completionTokens);
    out.number(Field.PREFILL_TPS, prefillTps);
    out.number(Field.DECODE_TPS, decodeTps);
    out.number(Field.OUTPUT_TPS, outputTps);
    out.number(Field.TOTAL_TPS, totalTps);
    out.number(Field.REQUESTS_PER_SECOND, requestsPerSecond);
    out.number(Field.REQUEST_RATE, requestRate);
    out.numbers(Field.TTFT_SECONDS, ttftSeconds == null ? Map.of() : ttftSeconds.byName());
    out.numbers(Field.TPOT_SECONDS, tpotSeconds == null ? Map.of() : tpotSeconds.byName());
    out.numbers(Field.EXTRA, extra);
  }

  @Override
  public EventType type() {
    return EventType.BENCHMARK;
  }
}
