package tokentail.exporter.advice;

import static tokentail.events.text.Words.amount;
import static tokentail.events.text.Words.count;
import static tokentail.events.text.Words.duration;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;

/** Advice that rests on requests and notices. Each rule gives null unless there is harm. */
final class RequestRules {
  private static final int MANY = 5;
  private static final int MANY_LOADS = 10;

  /** Few answers that are meant are longer. */
  private static final double ENDLESS_TOKENS = 16_384;

  private static final double ENDLESS_SECONDS = 600;

  private RequestRules() {}

  private static double shareOfRequests(Evidence seen, Sign sign) {
    return seen.of(sign) / Math.max(seen.of(sign), seen.of(Sign.ANSWERS) + seen.of(Sign.REFUSED));
  }

  private static boolean isOllama(Evidence seen) {
    return seen.engine == EngineKind.OLLAMA;
  }

  static @Nullable Advice cpuOffload(Evidence seen) {
    Setup setup = seen.setup;
    if (!setup.spillsToCpu()) {
      return null;
    }
    double onGpu = seen.per(Sign.GPU_ANSWER_SECONDS, Sign.GPU_ANSWERS);
    double now = seen.per(Sign.CPU_ANSWER_SECONDS, Sign.CPU_ANSWERS);
    boolean compares =
        Math.min(seen.of(Sign.GPU_ANSWERS), seen.of(Sign.CPU_ANSWERS)) >= 3 && now > onGpu;
    return new Advice(
        AdviceKind.CPU_OFFLOAD,
        "%s of the model's %s layers run on the CPU"
            .formatted(amount(setup.layers() - setup.gpuLayers()), amount(setup.layers())),
        Map.of("gpu_layers", setup.gpuLayers(), "layers", setup.layers()),
        !isOllama(seen)
            ? "Try -ngl %d, with a smaller --ctx-size if the model then does not fit"
                .formatted((long) setup.layers())
            : setup.gpuLayers() == 0
                ? "Check that the GPU is still there, and restart Ollama"
                : "Free the GPU's memory, or lower OLLAMA_CONTEXT_LENGTH or OLLAMA_NUM_PARALLEL",
        compares
            ? seen.of(Sign.CPU_ANSWER_SECONDS)
                / (seen.of(Sign.CPU_ANSWER_SECONDS) + seen.of(Sign.GPU_ANSWER_SECONDS))
            : 1,
        compares
            ? "answers took %s with all layers on the GPU, against %s now"
                .formatted(duration(onGpu), duration(now))
            : null);
  }

  static @Nullable Advice modelReloads(Evidence seen) {
    if (seen.of(Sign.LOADS) < MANY_LOADS || shareOfRequests(seen, Sign.LOADS) < 0.02) {
      return null;
    }
    return new Advice(
        AdviceKind.MODEL_RELOADS,
        "It loaded a model %s times for %s, which took %s"
            .formatted(
                amount(seen.of(Sign.LOADS)),
                count(seen.of(Sign.ANSWERS), "request"),
                duration(seen.of(Sign.LOADING))),
        Map.of("loads", seen.of(Sign.LOADS), "seconds", seen.of(Sign.LOADING)),
        "Try OLLAMA_KEEP_ALIVE=24h. If models take turns, raise OLLAMA_MAX_LOADED_MODELS too",
        shareOfRequests(seen, Sign.LOADS),
        "each of those requests would begin %s sooner"
            .formatted(duration(seen.per(Sign.LOADING, Sign.LOADS))));
  }

  static @Nullable Advice promptsCut(Evidence seen) {
    if (seen.of(Sign.PROMPTS_CUT) == 0) {
      return null;
    }
    double longest = seen.of(Sign.LONGEST_PROMPT);
    double better = (double) Long.highestOneBit((long) Math.max(1, longest)) * 2;
    return new Advice(
        AdviceKind.PROMPTS_CUT,
        "It cut %s to %s tokens, and told no client. The longest had %s"
            .formatted(
                count(seen.of(Sign.PROMPTS_CUT), "prompt"),
                amount(seen.setup.promptLimit()),
                amount(longest)),
        Map.of(
            "prompts",
            seen.of(Sign.PROMPTS_CUT),
            "limit",
            seen.setup.promptLimit(),
            "longest",
            longest,
            "try",
            better),
        "Try OLLAMA_CONTEXT_LENGTH=%d, or num_ctx in the requests".formatted((long) better),
        shareOfRequests(seen, Sign.PROMPTS_CUT),
        null);
  }

  static @Nullable Advice promptsReread(Evidence seen) {
    if (seen.of(Sign.PROMPTS_REREAD) < MANY || shareOfRequests(seen, Sign.PROMPTS_REREAD) < 0.1) {
      return null;
    }
    return new Advice(
        AdviceKind.PROMPTS_REREAD,
        "It read the whole prompt again for %s, since its cache could not be used"
            .formatted(count(seen.of(Sign.PROMPTS_REREAD), "request")),
        Map.of("prompts", seen.of(Sign.PROMPTS_REREAD)),
        "Keep the beginning of each prompt unchanged"
            + (isOllama(seen) ? "" : ". For a model with a sliding window, try --swa-full"),
        shareOfRequests(seen, Sign.PROMPTS_REREAD),
        null);
  }

  static @Nullable Advice requestsRefused(Evidence seen) {
    double share = shareOfRequests(seen, Sign.REFUSED);
    if (seen.of(Sign.REFUSED) < MANY || share < 0.01) {
      return null;
    }
    return new Advice(
        AdviceKind.REQUESTS_REFUSED,
        "It refused %s of %s as their client's mistake"
            .formatted(
                amount(seen.of(Sign.REFUSED)),
                count(seen.of(Sign.ANSWERS) + seen.of(Sign.REFUSED), "request")),
        Map.of("refused", seen.of(Sign.REFUSED), "answered", seen.of(Sign.ANSWERS)),
        "Check the clients' model name, key and prompt lengths",
        share,
        null);
  }

  static @Nullable Advice endlessRequest(Evidence seen) {
    double tokens = seen.of(Sign.LONGEST_ANSWER);
    double seconds = seen.of(Sign.LONGEST_ANSWER_SECONDS);
    if (tokens < ENDLESS_TOKENS || seconds < ENDLESS_SECONDS) {
      return null;
    }
    return new Advice(
        AdviceKind.ENDLESS_REQUEST,
        "One request generated about %s tokens in %s"
            .formatted(amount(Math.rint(tokens / 1000) * 1000), duration(seconds)),
        Map.of("tokens", tokens, "seconds", seconds),
        "If that was not meant, set max_tokens in the requests",
        seconds / Math.max(seconds, seen.of(Sign.BUSY)),
        null);
  }
}
