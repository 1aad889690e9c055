package tokentail.ingest.once;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tokentail.events.EventType;
import tokentail.ingest.source.Findings;

/** The flags and settings that would make a file give more. */
final class Hints {
  /** What to do if an engine's lines, or a tool's results, gave no event of this type. */
  private record Hint(String writer, EventType missing, String cure) {}

  private static final List<Hint> ALL =
      List.of(
          new Hint(
              "sglang",
              EventType.REQUEST,
              "start SGLang with --enable-request-time-stats-logging for request events, or with"
                  + " --log-requests and --enable-metrics for their TTFT too"),
          new Hint(
              "sglang",
              EventType.DECODE_BATCH,
              "SGLang prints decode batches only under load, and at --log-level info;"
                  + " --decode-log-interval sets how often"),
          new Hint(
              "vllm",
              EventType.DECODE_BATCH,
              "vLLM prints statistics only under load, at VLLM_LOGGING_LEVEL=INFO, without"
                  + " --disable-log-stats, and with --api-server-count 1"),
          new Hint(
              "vllm",
              EventType.REQUEST,
              "vLLM logs no latency for each request: add a gateway's request records as a source"
                  + " with `origin: log`"),
          new Hint(
              "trtllm",
              EventType.DECODE_BATCH,
              "set print_iter_log: true in TensorRT-LLM's options for batch events"),
          new Hint("ollama", EventType.REQUEST, "Ollama logs requests' timings from 0.30"),
          new Hint(
              "llamacpp",
              EventType.REQUEST,
              "llama-server prints timings as each request ends, unless --log-disable or a low -lv"
                  + " hides them"),
          new Hint("tgi", EventType.REQUEST, "TGI logs each request at LOG_LEVEL=info"),
          new Hint(
              "vllm_bench_serve",
              EventType.REQUEST,
              "run vllm bench serve with --save-result --save-detailed for request events"),
          new Hint(
              "sglang_bench_serving",
              EventType.REQUEST,
              "run bench_serving with --output-details for request events"),
          new Hint("aiperf", EventType.REQUEST, "aiperf's requests are in profile_export.jsonl"),
          new Hint(
              "llmperf",
              EventType.REQUEST,
              "llmperf's requests are in *_individual_responses.json"));

  private Hints() {}

  static List<String> of(Findings found) {
    List<String> hints = new ArrayList<>(found.advice);
    for (Hint hint : ALL) {
      boolean ofEngine =
          found.engines.contains(hint.writer)
              && !found.given.getOrDefault(hint.writer, Set.of()).contains(hint.missing);
      boolean ofTool =
          found.resultFormats.contains(hint.writer) && !found.events.containsKey(hint.missing);
      if (ofEngine || ofTool) {
        hints.add(hint.cure);
      }
    }
    if (!found.engines.isEmpty() && found.estimated() > 0) {
      hints.add(
          "some times are estimated, as their lines have no full date: run the server under"
              + " journald or a container runtime, which adds one");
    }
    if (found.lines() > 0 && found.events.isEmpty() && found.engines.isEmpty()) {
      hints.add("check that the server logs at level INFO, and that its stderr is in this file");
      hints.add("for records of your own, give the source a `format` (docs/own-formats.md)");
    }
    return hints;
  }
}
