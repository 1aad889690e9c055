package tokentail.exporter.prometheus;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.fleet.RequestHistogram;
import tokentail.exporter.labels.LabelText;
import tokentail.exporter.labels.Labels;

/** The fleet's metric families, in the order of the page. {@link Samples} gives their values. */
@SuppressWarnings("ImmutableEnumChecker") // Its lists are immutable.
public enum Metric {
  SERVER_STATE("llm_server_state", "1 for the state that the server is in, 0 for the others."),
  SERVER_INFO(
      "llm_server_info", "Always 1; names the version, the pod and the file of the latest event."),
  LAST_EVENT(
      "llm_last_event_timestamp_seconds", "When the latest event happened, by its own stamp."),
  RUNNING("llm_running_requests", "Requests in the running batch."),
  QUEUED("llm_queued_requests", "Requests waiting to run."),
  TOKEN_USAGE("llm_token_usage_ratio", "Share in use of the fullest KV cache pool."),
  USED_TOKENS("llm_used_tokens", "Tokens in use in the KV cache."),
  GENERATION_RATE(
      "llm_generation_tokens_per_second",
      "Generation throughput as the server printed it; 0 once decode lines cease."),
  DECODE_SPEED(
      "llm_decode_speed_tokens_per_second",
      "Generation throughput per running request; absent while idle and just after a pause."),
  PREFIX_CACHE_HITS(
      "llm_prefix_cache_hit_ratio", "Prefix cache hit rate as the server printed it."),
  ACCEPT_LENGTH(
      "llm_speculative_accept_length", "Mean tokens accepted in a speculative decoding step."),
  GENERATED_TOKENS(
      "llm_generation_tokens_total",
      "Tokens generated: from the server's own metrics, or else estimated from batch lines, or else summed over requests."),
  PROMPT_TOKENS(
      "llm_prompt_tokens_total",
      "Prompt tokens processed: from the server's own metrics, or else estimated from batch lines, or else summed over requests."),
  CACHED_TOKENS(
      "llm_cached_tokens_total",
      "Prompt tokens taken from the cache: from the server's own metrics, or else estimated from batch lines, or else summed over requests."),
  PREEMPTIONS(
      "llm_preemptions_total", "Running requests sent back to the queue for want of KV cache."),
  CRASHES("llm_crashes_total", "Crashes, by reason."),
  NOTICES(
      "llm_notices_total",
      "Other things that the log tells of, such as a worker that a router dropped."),
  HTTP_REQUESTS("llm_http_requests_total", "HTTP requests in the server's access log."),
  REQUESTS("llm_requests_total", "Inference requests that finished or failed."),
  REQUEST_TTFT("llm_request_ttft_seconds", "Time to the first token.", RequestHistogram.TTFT),
  REQUEST_DURATION(
      "llm_request_duration_seconds", "Time to the last token.", RequestHistogram.DURATION),
  REQUEST_QUEUE("llm_request_queue_seconds", "Time spent waiting to run.", RequestHistogram.QUEUE),
  REQUEST_TIME_PER_TOKEN(
      "llm_request_time_per_output_token_seconds",
      "A request's mean time per token after the first.",
      RequestHistogram.TIME_PER_TOKEN),
  REQUEST_PROMPT_TOKENS(
      "llm_request_prompt_tokens", "Tokens in a prompt.", RequestHistogram.PROMPT_TOKENS),
  REQUEST_COMPLETION_TOKENS(
      "llm_request_completion_tokens", "Tokens in an answer.", RequestHistogram.COMPLETION_TOKENS),
  BENCHMARK_PREFILL(
      "llm_benchmark_prefill_tokens_per_second", "Prompt throughput in the last 20 like runs."),
  BENCHMARK_DECODE(
      "llm_benchmark_decode_tokens_per_second",
      "Output throughput over the decode phase in the last 20 like runs."),
  BENCHMARK_OUTPUT(
      "llm_benchmark_output_tokens_per_second",
      "Output throughput over the whole run in the last 20 like runs."),
  BENCHMARK_TOTAL(
      "llm_benchmark_total_tokens_per_second",
      "Prompt and output throughput in the last 20 like runs."),
  BENCHMARK_TTFT("llm_benchmark_ttft_seconds", "Time to the first token in the last run."),
  BENCHMARK_RUNS("llm_benchmark_runs_total", "Benchmark runs."),
  AGENT_UP("tokentail_agent_up", "1 if the host's agent was heard in the last 45 seconds."),
  AGENT_LAG("tokentail_agent_lag_bytes", "Bytes that the agent has yet to read."),
  AGENT_LOST(
      "tokentail_agent_lost_bytes_total",
      "Bytes known to have vanished before the agent read them."),
  AGENT_GAPS(
      "tokentail_agent_gaps_total",
      "Files truncated or removed with no copy, whether or not bytes were lost."),
  EXPECTED_SPEED(
      "llm_expected_decode_speed_tokens_per_second",
      "The speed that a request should get at the present load; absent when the log cannot tell."),
  SPEED_RATIO("llm_decode_speed_ratio", "The share of its expected speed that a worker reaches."),
  ADVICE("llm_advice_active", "1 while a piece of advice applies, else absent."),
  INCIDENT_ACTIVE("llm_incident_active", "1 while an incident is open, else absent."),
  INCIDENT_INFO("llm_incident_info", "Always 1; gives an open incident's figures in a sentence."),
  INCIDENT_START(
      "llm_incident_start_timestamp_seconds",
      "The first sign of an open incident, by the log's own stamp."),
  INCIDENTS("llm_incidents_total", "Incidents that have been opened, by kind."),
  RECENT_CRASH(
      "llm_recent_crash_info", "1 for ten minutes from a crash, once the server has come back."),
  STALE("llm_server_stale", "1 while the log is an old one, which opens no incident; else absent."),
  BENCHMARK_LATENCY(
      "llm_benchmark_latency_seconds",
      "A run's median TTFT or time per token, in the last 20 like runs."),
  BENCHMARK_LIKE_RUNS(
      "llm_benchmark_like_runs", "How many like runs the worst, median and best are taken from."),
  BENCHMARK_SUPERSEDED(
      "llm_benchmark_superseded", "1 if another file has a later like run, else 0."),
  RESULT_TTFT(
      "llm_result_ttft_seconds",
      "Exact statistics of the time to the first token in a result file."),
  RESULT_DURATION(
      "llm_result_duration_seconds",
      "Exact statistics of the requests' durations in a result file."),
  RESULT_SPEED(
      "llm_result_speed_tokens_per_second",
      "Exact statistics of the requests' speeds in a result file.");

  /** A family's Prometheus type. */
  public enum Type {
    GAUGE,
    COUNTER,
    HISTOGRAM;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final String text;
  private final String bucketName;
  private final String help;
  private final @Nullable RequestHistogram histogram;
  private final List<Labels> bucketLabels;

  Metric(String text, String help) {
    this(text, help, null);
  }

  Metric(String text, String help, @Nullable RequestHistogram histogram) {
    this.text = text;
    this.bucketName = text + "_bucket";
    this.help = help;
    this.histogram = histogram;
    bucketLabels =
        histogram == null
            ? List.of()
            : Stream.concat(histogram.bounds().mapToObj(Metric::spell), Stream.of("+Inf"))
                .map(le -> Labels.of("le", le))
                .toList();
  }

  /** As OpenMetrics spells a bound, so that scraped and backfilled buckets are the same series. */
  private static String spell(double bound) {
    String text = LabelText.number(bound);
    return text.contains(".") ? text : text + ".0";
  }

  /** The name on the page. */
  public String text() {
    return text;
  }

  public String help() {
    return help;
  }

  public Type type() {
    if (histogram != null) {
      return Type.HISTOGRAM;
    }
    return text.endsWith("_total") ? Type.COUNTER : Type.GAUGE;
  }

  String bucketName() {
    return bucketName;
  }

  RequestHistogram histogram() {
    return Objects.requireNonNull(histogram);
  }

  /** The {@code le} label of each bucket, the unbounded one last. */
  List<Labels> bucketLabels() {
    return bucketLabels;
  }
}
