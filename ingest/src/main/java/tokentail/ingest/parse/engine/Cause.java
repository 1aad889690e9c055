package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tokentail.events.Lifecycle.Detail;
import tokentail.events.Lifecycle.Reason;
import tokentail.ingest.parse.text.Line;

/** What is known of why a server crashed, and the words of errors that tell it. */
record Cause(Reason reason, @Nullable Detail detail) {
  static final Cause UNKNOWN = new Cause(Reason.EXCEPTION, null);
  static final Cause OOM = new Cause(Reason.OOM, null);
  static final Cause WATCHDOG = new Cause(Reason.WATCHDOG, null);
  static final Cause NCCL = new Cause(Reason.NCCL, null);
  static final Cause CUDA = new Cause(Reason.CUDA, null);
  static final Cause OOM_KILLED = new Cause(Reason.OOM, Detail.KILLED);
  static final Cause KILLED = only(Detail.KILLED);
  static final Cause SEGFAULT = only(Detail.SEGFAULT);
  static final Cause ASSERTION = only(Detail.ASSERTION);
  static final Cause PORT_IN_USE = only(Detail.PORT_IN_USE);
  static final Cause MODEL_NOT_FOUND = only(Detail.MODEL_NOT_FOUND);

  private record Sign(Cause cause, List<String> phrases) {
    Sign(Cause cause, String... phrases) {
      this(cause, List.of(phrases));
    }
  }

  /** The first that matches wins. Phrases in lower case match in any case. */
  private static final List<Sign> SIGNS =
      List.of(
          new Sign(
              new Cause(Reason.OOM, Detail.KV_CACHE_TOO_SMALL),
              "no available memory for the cache blocks",
              "larger than the available kv cache memory",
              "tokens that can be stored in kv cache",
              "not enough memory. please try to increase",
              "no gpu memory for the kv cache",
              "failed to allocate buffer for kv cache"),
          new Sign(
              OOM,
              "out of memory",
              "MemoryError",
              "not enough memory",
              "free memory on device",
              "cannot allocate memory",
              "failed to allocate",
              "unable to allocate",
              "cudamalloc failed",
              "std::bad_alloc",
              "OutOfDeviceMemory",
              "OutOfMemory",
              "_OUT_OF_MEMORY",
              "_OUT_OF_DEVICE_MEMORY",
              "_OUT_OF_HOST_MEMORY",
              "_ERROR_OUT_OF_RESOURCES"),
          new Sign(
              PORT_IN_USE,
              "address already in use",
              "EADDRINUSE",
              "AddrInUse",
              "only one usage of each socket"),
          new Sign(
              only(Detail.MODEL_GATED),
              "GatedRepoError",
              "gated repo",
              "403 client error: forbidden for url: https://huggingface.co"),
          new Sign(
              MODEL_NOT_FOUND,
              "RepositoryNotFoundError",
              "RevisionNotFoundError",
              "LocalEntryNotFoundError",
              "HFValidationError",
              "401 client error: unauthorized for url: https://huggingface.co",
              "is not a local folder and is not a valid model identifier",
              "invalid repository id or local directory",
              "can't load the configuration of",
              "does not appear to have a file named config.json"),
          new Sign(NCCL, "NCCL"),
          new Sign(
              CUDA,
              "CUDA error",
              "CUDA runtime error",
              "CUDA driver error",
              "CUDA_ERROR_",
              "cudaError",
              "CUBLAS_STATUS_",
              "CUDNN_STATUS_",
              "Triton Error [",
              "HIP error",
              "hipError",
              "HIPBLAS_STATUS_",
              "HSA_STATUS_ERROR",
              "ROCm error",
              "UR_RESULT_ERROR_",
              "SYCL error",
              "Native API failed",
              "AcceleratorError",
              "DeviceLost",
              "illegal memory access"),
          new Sign(SEGFAULT, "segmentation fault", "segmentation violation", "SIGSEGV"),
          new Sign(only(Detail.ILLEGAL_INSTRUCTION), "illegal instruction"),
          new Sign(only(Detail.BUS_ERROR), "bus error"),
          new Sign(ASSERTION, "AssertionError", "GGML_ASSERT", "assertion failed"),
          new Sign(KILLED, "signal: killed", "SIGKILL"));

  /** What the rest of an error's line tells. */
  static Cause of(Line line) {
    String text = line.excerpt();
    String lower = text.toLowerCase(Locale.ROOT);
    for (Sign sign : SIGNS) {
      for (String phrase : sign.phrases()) {
        if (text.contains(phrase) || lower.contains(phrase)) {
          return sign.cause();
        }
      }
    }
    return UNKNOWN;
  }

  /** What it tells that a process was ended by this signal, as Linux numbers them. */
  static Cause ofSignal(long signal) {
    return switch ((int) signal) {
      case 4 -> only(Detail.ILLEGAL_INSTRUCTION);
      case 7 -> only(Detail.BUS_ERROR);
      case 9 -> KILLED;
      case 11 -> SEGFAULT;
      default -> UNKNOWN;
    };
  }

  /** Whether this is SIGINT or SIGTERM, with which a stop is asked for. */
  static boolean asksToStop(long signal) {
    return signal == 2 || signal == 15;
  }

  boolean isKnown() {
    return !equals(UNKNOWN);
  }

  /** Whether only a start can fail in this way. */
  boolean endsAStart() {
    return detail != null && detail.endsAStart();
  }

  /** This cause, with what it leaves open taken from the other. */
  Cause or(Cause other) {
    return new Cause(
        reason == Reason.EXCEPTION ? other.reason : reason, detail == null ? other.detail : detail);
  }

  /** Stores the names that events have, which never change. */
  void save(ObjectNode saved) {
    if (reason != Reason.EXCEPTION) {
      saved.put("reason", reason.toString());
    }
    if (detail != null) {
      saved.put("detail", detail.toString());
    }
  }

  static Cause restore(JsonNode saved) {
    Reason reason = named(Reason.values(), saved.path("reason"));
    return new Cause(
        reason == null ? Reason.EXCEPTION : reason, named(Detail.values(), saved.path("detail")));
  }

  private static <E> @Nullable E named(E[] constants, JsonNode name) {
    return Arrays.stream(constants)
        .filter(constant -> String.valueOf(constant).equals(name.asText()))
        .findFirst()
        .orElse(null);
  }

  private static Cause only(Detail detail) {
    return new Cause(Reason.EXCEPTION, detail);
  }
}
