package tokentail.cli.demo;

import static java.util.Locale.ROOT;

import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import tokentail.cli.demo.Scheduler.Work;

/** vLLM's log. It has a statistics line every 10 s while there is work. */
final class VllmLog implements EngineLog {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("MM-dd HH:mm:ss", ROOT);
  private static final String API_SERVER = "(APIServer pid=1) ";
  private static final int SECONDS_PER_LINE = 10;

  @Override
  public String starting(ZonedDateTime now, String model) {
    return String.format(
        ROOT,
        "(EngineCore pid=2) INFO %s [core.py:116] Initializing a V1 LLM engine (v0.11.0) with"
            + " config: model='/models/%s', tensor_parallel_size=1, served_model_name=%<s,"
            + " enable_prefix_caching=True\n",
        STAMP.format(now),
        model);
  }

  @Override
  public String ready(ZonedDateTime now) {
    return API_SERVER
        + "INFO "
        + STAMP.format(now)
        + " [api_server.py:677] Starting vLLM server on http://127.0.0.1:8000\n"
        + API_SERVER
        + "INFO:     Application startup complete.\n";
  }

  @Override
  public String progress(ZonedDateTime now, List<Scheduler> workers) {
    StringBuilder text = new StringBuilder();
    for (int engine = 0; engine < workers.size(); engine++) {
      Scheduler worker = workers.get(engine);
      String access = "INFO:     192.0.2.10:41000 - \"POST /v1/completions HTTP/1.1\" 200 OK\n";
      text.append((API_SERVER + access).repeat(worker.finished().size()));
      if (worker.unreported().seconds() >= SECONDS_PER_LINE) {
        text.append(statistics(now, engine, worker));
      }
    }
    return text.toString();
  }

  @Override
  public String outOfMemory(ZonedDateTime now) {
    return """
    (EngineCore pid=2) ERROR %1$s [core.py:1138] EngineCore encountered a fatal error.
    (EngineCore pid=2) ERROR %1$s [core.py:1138] torch.OutOfMemoryError: CUDA out of memory.
    """
        .formatted(STAMP.format(now));
  }

  private static String statistics(ZonedDateTime now, int engine, Scheduler worker) {
    Work work = worker.report();
    return String.format(
        ROOT,
        "%sINFO %s [loggers.py:310] Engine %03d: Avg prompt throughput: %.1f tokens/s,"
            + " Avg generation throughput: %.1f tokens/s, Running: %d reqs, Waiting: %d reqs,"
            + " GPU KV cache usage: %.1f%%, Prefix cache hit rate: %.1f%%\n",
        API_SERVER,
        STAMP.format(now),
        engine,
        work.admitted() * worker.promptTokens() / work.seconds(),
        work.tokens() / work.seconds(),
        worker.running(),
        worker.queued(),
        100 * worker.tokenUsage(),
        100.0 * Scheduler.CACHED_TOKENS / worker.promptTokens());
  }
}
