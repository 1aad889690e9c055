package tokentail.ingest.parse.engine;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tokentail.events.EngineKind;
import tokentail.ingest.parse.text.Line;

/**
 * What the layers under every engine print as they end its process: Python, PyTorch, the GPU's
 * runtime, ggml, the C and C++ libraries, and the shell. Any program can print these, so they count
 * only in the log of a known engine, and only at the start of a line.
 */
final class LastWords {
  private static final String PYTHON = "Fatal Python error: ";
  private static final int LONGEST_HEAD = 300;
  private static final List<String> GPUS = List.of("CUDA", "ROCm", "HIP", "MUSA", "CANN", "SYCL");

  /** {@code [E1120 13:00:14.2 ProcessGroupNCCL.cpp:2057] [PG ID 2 Rank 1] MESSAGE}. */
  private static final Pattern TORCH =
      Pattern.compile(
          "\\[[EF][^]'\"]{0,60}ProcessGroupNCCL\\.cpp:\\d+] (?:\\[[^]]{0,200}] ?)*+(?:"
              + "(?:Process group|NCCL) watchdog thread terminated with exception: (.*)"
              + "|Watchdog caught collective operation timeout"
              + "|To avoid data inconsistency, we are taking the entire process down"
              + "|ProcessGroupNCCL's watchdog got stuck)");

  /** glibc's {@code program: file.c:12: function: Assertion `x' failed.} */
  private static final Pattern C_ASSERTION =
      Pattern.compile("(?:[^\\s'\"]{1,200}: )?[^\\s'\"]{1,300}:\\d+: [^'\"]*Assertion [`'].*");

  private static final Pattern HEAP =
      Pattern.compile(
          "(?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\\(\\): "
              + "(?:invalid|corrupted|double free|unaligned|unsorted|memory corruption|mismatching)"
              + "|double free or corruption|corrupted (?:size vs\\. prev_size|double-linked list)");

  /** The handlers of Ray, glibc, UCX and Open MPI. */
  private static final Pattern HANDLER =
      Pattern.compile(
          "\\*\\*\\* (?:SIG(?:SEGV|ABRT|BUS|ILL|FPE) received at|(?:stack smashing|buffer overflow) detected)"
              + "|\\[[\\w.-]+ *:[\\d: ]+] (?:Caught signal (?:4|6|7|8|11) \\("
              + "|Signal: (?:Segmentation fault|Aborted|Bus error|Illegal instruction) \\()");

  private final ServerReader server;

  LastWords(ServerReader server) {
    this.server = server;
  }

  /** Reads a line that no logger wrote. The line may be moved. */
  Verdict read(Line line) {
    Verdict verdict = byStart(line);
    if (line.peek() == ' ') {
      return verdict;
    }
    if (verdict == Verdict.FOREIGN && line.endsWith(" failed.")) {
      verdict = assertion(line);
    }
    if (verdict == Verdict.FOREIGN
        && (server.runs(EngineKind.LLAMACPP) || server.runs(EngineKind.OLLAMA))) {
      verdict = ggml(line);
    }
    return verdict == Verdict.FOREIGN ? Shell.read(line, server) : verdict;
  }

  /** Moves to Python's last words, if they are glued to a progress bar. */
  static void skipProgressBar(Line line) {
    int words = line.indexOf("]" + PYTHON, 4 * LONGEST_HEAD);
    Line bar = line.part(line.at(), Math.max(line.at(), words));
    if (bar.contains("%") && !bar.contains("'") && !bar.contains("\"")) {
      line.moveTo(words + 1);
    }
  }

  private Verdict byStart(Line line) {
    return switch (line.peek()) {
      case 'F' -> crashIf(line.startsWith(PYTHON), line);
      case '!' -> crashIf(line.startsWith("!!!!!!! Segfault encountered"), Cause.SEGFAULT);
      case 'M' -> crashIf(line.startsWith("Memory access fault by GPU node"), Cause.CUDA);
      case 'H' -> crashIf(line.startsWith("HW Exception by GPU node"), Cause.CUDA);
      case 'A' -> crashIf(line.startsWith("Assertion failed: "), Cause.ASSERTION);
      case 'c', 'd', 'f', 'm', 'r' -> crashIf(mayBeHeap(line) && starts(HEAP, line), Cause.UNKNOWN);
      case '*' -> crashIf(line.startsWith("*** ") && starts(HANDLER, line), line);
      case '[' -> bracketed(line);
      case ':' -> rocm(line);
      case 't' -> terminate(line);
      case ' ' -> line.startsWith("  what():") ? what(line) : Verdict.FOREIGN;
      default -> Verdict.FOREIGN;
    };
  }

  private static boolean mayBeHeap(Line line) {
    return line.indexOf("(): ", 20) >= 0 || line.indexOf("corrupt", 16) >= 0;
  }

  private Verdict bracketed(Line line) {
    if (line.indexOf("ignal", LONGEST_HEAD / 3) >= 0 && starts(HANDLER, line)) {
      return crashIf(true, line);
    }
    if (line.peek(1) != 'E' && line.peek(1) != 'F') {
      return Verdict.FOREIGN;
    }
    Matcher torch = TORCH.matcher(line.excerpt());
    if (!torch.lookingAt()) {
      return Verdict.FOREIGN;
    }
    // NCCL's watchdog is also the first to notice an error of the GPU, which is not NCCL's.
    String exception = torch.group(1);
    return server.crashed(
        null, exception == null ? Cause.NCCL : Cause.of(Line.of(exception)).or(Cause.NCCL));
  }

  /** ROCm's runtime says why a queue failed, and then aborts the process. */
  private Verdict rocm(Line line) {
    boolean aborts =
        line.startsWith(":0:rocdevice.cpp")
            && (line.contains("aborting with error") || line.contains("Aborting with error"));
    return aborts ? server.crashed(null, Cause.of(line).or(Cause.CUDA)) : Verdict.FOREIGN;
  }

  /** C++ names an uncaught exception's class, and gives its message on the next line. */
  private Verdict terminate(Line line) {
    return line.startsWith("terminate called after throwing an instance of ")
        ? server.crashBegins(null, Cause.of(line))
        : crashIf(line.startsWith("terminate called "), Cause.UNKNOWN);
  }

  private Verdict what(Line line) {
    if (!server.life().isCrashing()) {
      return Verdict.FOREIGN;
    }
    line.skipPast("terminated with exception: ");
    return server.crashed(null, Cause.of(line));
  }

  private Verdict assertion(Line line) {
    if (!line.contains("Assertion ") || !starts(C_ASSERTION, line)) {
      return Verdict.FOREIGN;
    }
    if (line.contains("], thread: [")) {
      // A kernel's assertion. The process learns of it as a CUDA error.
      server.life().error(Cause.CUDA);
      return Verdict.FOREIGN;
    }
    return server.crashed(null, Cause.ASSERTION);
  }

  /** ggml aborts with {@code file.c:12: MESSAGE}, and logs a GPU's error before or after that. */
  private Verdict ggml(Line line) {
    int start = line.at();
    boolean located = skipSourceLine(line);
    for (int i = 0; i < GPUS.size(); i++) {
      if (line.startsWith(GPUS.get(i)) && line.skip(GPUS.get(i) + " error")) {
        return located && line.isEmpty()
            ? gpuAbort()
            : server.crashed(null, Cause.of(line).or(Cause.CUDA));
      }
    }
    if (line.startsWith("GGML_ASSERT(") || line.startsWith("GGML_ASSERT: ")) {
      return server.crashed(null, Cause.of(line));
    }
    boolean aborted = located && line.skip("fatal error") && line.isEmpty();
    line.moveTo(start);
    // Any other message is known to be an abort by the backtrace that comes with it.
    return crashIf(
        aborted
            || (line.peek() == '/' && line.contains("(ggml_abort+0x"))
            || (line.peek() == '#' && line.contains(" ggml_abort (")),
        Cause.UNKNOWN);
  }

  private Verdict gpuAbort() {
    server.life().error(Cause.CUDA);
    return server.crashBegins(null, Cause.UNKNOWN);
  }

  private static boolean skipSourceLine(Line line) {
    int start = line.at();
    line.skipWord("./\\-+~@");
    if (line.skip(":\\") || line.skip(":/")) {
      line.skipWord("./\\-+~@"); // After a drive's letter.
    }
    boolean found = line.skip(':') && line.integer() >= 0 && line.skip(": ");
    line.moveTo(found ? line.at() : start);
    return found;
  }

  private static boolean starts(Pattern pattern, Line line) {
    return pattern.matcher(line.excerpt()).lookingAt();
  }

  private Verdict crashIf(boolean sign, Line cause) {
    return sign ? server.crashed(null, Cause.of(cause)) : Verdict.FOREIGN;
  }

  private Verdict crashIf(boolean sign, Cause cause) {
    return sign ? server.crashed(null, cause) : Verdict.FOREIGN;
  }
}
