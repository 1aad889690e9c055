package tokentail.ingest.scrape;

import static tokentail.ingest.scrape.Signal.ACCEPTED;
import static tokentail.ingest.scrape.Signal.ACCEPT_LENGTH;
import static tokentail.ingest.scrape.Signal.AWAKE;
import static tokentail.ingest.scrape.Signal.CACHED;
import static tokentail.ingest.scrape.Signal.DECODED;
import static tokentail.ingest.scrape.Signal.DRAFTS;
import static tokentail.ingest.scrape.Signal.FAILED;
import static tokentail.ingest.scrape.Signal.GENERATED;
import static tokentail.ingest.scrape.Signal.OK;
import static tokentail.ingest.scrape.Signal.PREEMPTED;
import static tokentail.ingest.scrape.Signal.PREFILLED;
import static tokentail.ingest.scrape.Signal.PROCESS;
import static tokentail.ingest.scrape.Signal.PROMPT;
import static tokentail.ingest.scrape.Signal.QUEUED;
import static tokentail.ingest.scrape.Signal.RATE;
import static tokentail.ingest.scrape.Signal.RUNNING;
import static tokentail.ingest.scrape.Signal.STEPS;
import static tokentail.ingest.scrape.Signal.USAGE;
import static tokentail.ingest.scrape.Signal.USED_TOKENS;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;
import tokentail.events.Scrape;

/**
 * The series that are read, under their old names and their new. Nothing else on a page is looked
 * at.
 */
final class EngineSeries {
  /** A series is a signal if its labels pass the test, or else a part of a latency's histogram. */
  record Meaning(
      @Nullable Signal signal, Predicate<String> labels, Scrape.@Nullable Latency latency) {}

  private static final Map<String, EngineKind> PREFIXES =
      Map.of(
          "sglang_",
          EngineKind.SGLANG,
          "vllm_",
          EngineKind.VLLM,
          "llamacpp_",
          EngineKind.LLAMACPP,
          "tgi_",
          EngineKind.TGI,
          "trtllm_",
          EngineKind.TRTLLM);
  private static final Map<String, List<Meaning>> MEANINGS = new HashMap<>();

  static {
    series(
        RUNNING,
        "sglang_num_running_reqs vllm_num_requests_running llamacpp_requests_processing tgi_batch_current_size trtllm_num_requests_running");
    series(
        QUEUED,
        "sglang_num_queue_reqs vllm_num_requests_waiting llamacpp_requests_deferred tgi_queue_size trtllm_num_requests_waiting");
    series(
        USAGE,
        "sglang_token_usage vllm_kv_cache_usage_perc vllm_gpu_cache_usage_perc trtllm_kv_cache_utilization");
    series(USED_TOKENS, "sglang_num_used_tokens");
    series(RATE, "sglang_gen_throughput");
    series(
        GENERATED,
        "sglang_generation_tokens_total vllm_generation_tokens_total llamacpp_tokens_predicted_total tgi_request_generated_tokens_sum trtllm_generation_tokens_total");
    series(
        PROMPT,
        "sglang_prompt_tokens_total vllm_prompt_tokens_total llamacpp_prompt_tokens_total tgi_request_input_length_sum trtllm_prompt_tokens_total");
    series(
        CACHED,
        "sglang_cached_tokens_total vllm_prompt_tokens_cached_total llamacpp_prompt_tokens_cached_total trtllm_prompt_cached_tokens_total");
    series(DECODED, "vllm_generation_tokens_total");
    series(DECODED, "sglang_realtime_tokens_total", has("mode", "decode"));
    series(PREFILLED, "sglang_realtime_tokens_total", has("mode", "prefill_compute"));
    series(STEPS, "llamacpp_n_decode_total");
    series(STEPS, "tgi_batch_inference_duration_count", has("method", "decode"));
    series(PREEMPTED, "sglang_num_retracted_requests_total vllm_num_preemptions_total");
    series(OK, "sglang_num_requests_total tgi_request_success");
    series(
        OK,
        "vllm_request_success_total trtllm_request_success_total",
        has("finished_reason", "error").or(has("finished_reason", "abort")).negate());
    series(FAILED, "vllm_request_success_total", has("finished_reason", "error"));
    series(
        FAILED,
        "sglang_http_responses_total",
        has("method", "POST").and(labels -> labels.contains("status_code=\"5")));
    series(
        FAILED, "tgi_request_failure", has("err", "validation").or(has("err", "dropped")).negate());
    series(ACCEPT_LENGTH, "sglang_spec_accept_length");
    series(DRAFTS, "vllm_spec_decode_num_drafts_total llamacpp_spec_decode_num_drafts_total");
    series(
        ACCEPTED,
        "vllm_spec_decode_num_accepted_tokens_total llamacpp_spec_decode_num_accepted_tokens_total");
    series(AWAKE, "vllm_engine_sleep_state", has("sleep_state", "awake"));
    series(PROCESS, "process_start_time_seconds");
    series(PROCESS, "sglang_startup_time_seconds", has("phase", "scheduler_e2e"));
    histogram(
        Scrape.Latency.TTFT,
        "sglang_time_to_first_token_seconds vllm_time_to_first_token_seconds trtllm_time_to_first_token_seconds");
    histogram(
        Scrape.Latency.DURATION,
        "sglang_e2e_request_latency_seconds vllm_e2e_request_latency_seconds tgi_request_duration trtllm_e2e_request_latency_seconds");
    histogram(
        Scrape.Latency.QUEUE,
        "sglang_queue_time_seconds vllm_request_queue_time_seconds tgi_request_queue_duration");
    // The others' times between tokens have a value for each token, where ours has one for each
    // request.
    histogram(
        Scrape.Latency.TPOT,
        "vllm_request_time_per_output_token_seconds tgi_request_mean_time_per_token_duration trtllm_time_per_output_token_seconds");
  }

  private EngineSeries() {}

  /** The name has "_" in place of ":", since some releases write it so. */
  static List<Meaning> of(String name) {
    return MEANINGS.getOrDefault(name, List.of());
  }

  static @Nullable EngineKind engineOf(String name) {
    return PREFIXES.get(name.substring(0, name.indexOf('_') + 1));
  }

  private static Predicate<String> has(String label, String value) {
    String pair = label + "=\"" + value + "\"";
    return labels -> labels.contains(pair);
  }

  private static void series(Signal signal, String names) {
    series(signal, names, labels -> true);
  }

  private static void series(Signal signal, String names, Predicate<String> labels) {
    for (String name : names.split(" ", -1)) {
      MEANINGS
          .computeIfAbsent(name, unused -> new ArrayList<>())
          .add(new Meaning(signal, labels, null));
    }
  }

  private static void histogram(Scrape.Latency latency, String names) {
    for (String name : names.split(" ", -1)) {
      Stream.of("_bucket", "_sum")
          .forEach(
              part ->
                  MEANINGS.put(name + part, List.of(new Meaning(null, labels -> true, latency))));
    }
  }
}
