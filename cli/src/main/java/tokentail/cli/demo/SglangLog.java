package tokentail.cli.demo;

import static java.util.Locale.ROOT;

import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import tokentail.cli.demo.Scheduler.Finished;
import tokentail.cli.demo.Scheduler.Work;

/** SGLang's log, with request logging on. It has a decode line every 40 steps, and none if idle. */
final class SglangLog implements EngineLog {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS", ROOT);
  private static final int STEPS_PER_LINE = 40;

  private long requests;

  @Override
  public String starting(ZonedDateTime now, String model) {
    return String.format(
        ROOT,
        "[%s] server_args=ServerArgs(model_path='/models/%s', served_model_name='%<s',"
            + " decode_log_interval=%d)\n",
        STAMP.format(now),
        model,
        STEPS_PER_LINE);
  }

  @Override
  public String ready(ZonedDateTime now) {
    return "[" + STAMP.format(now) + "] The server is fired up and ready to roll!\n";
  }

  @Override
  public String progress(ZonedDateTime now, List<Scheduler> workers) {
    StringBuilder text = new StringBuilder();
    for (int rank = 0; rank < workers.size(); rank++) {
      Scheduler worker = workers.get(rank);
      String head = "[" + STAMP.format(now) + (workers.size() > 1 ? " DP" + rank : "") + " TP0] ";
      for (Finished request : worker.finished()) {
        text.append(finished(now, request, worker.promptTokens()));
        if (worker.queued() > 0 && worker.tokenUsage() > 0.95 && requests % 25 == 0) {
          text.append(head)
              .append("KV cache pool is full. Retract requests. #retracted_reqs: 2,")
              .append(" #new_token_ratio: 0.1800 -> 0.4200\n");
        }
      }
      if (worker.unreported().steps() >= STEPS_PER_LINE) {
        Work work = worker.report();
        if (work.admitted() > 0) {
          text.append(head).append(prefill(worker, work.admitted()));
        }
        text.append(head).append(decode(worker, work));
      }
    }
    return text.toString();
  }

  @Override
  public String outOfMemory(ZonedDateTime now) {
    return """
    [%s TP0] Scheduler hit an exception: Traceback (most recent call last):
      File "scheduler.py", line 1, in run_batch
    torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.
    """
        .formatted(STAMP.format(now));
  }

  private static String prefill(Scheduler worker, int admitted) {
    return String.format(
        ROOT,
        "Prefill batch, #new-seq: %d, #new-token: %d, #cached-token: %d, token usage: %.2f,"
            + " #running-req: %d, #queue-req: %d,\n",
        admitted,
        admitted * (worker.promptTokens() - Scheduler.CACHED_TOKENS),
        admitted * Scheduler.CACHED_TOKENS,
        worker.tokenUsage(),
        Math.max(0, worker.running() - admitted),
        worker.queued());
  }

  private static String decode(Scheduler worker, Work work) {
    return String.format(
        ROOT,
        "Decode batch, #running-req: %d, #token: %d, token usage: %.2f, accept len: %.2f,"
            + " cuda graph: True, gen throughput (token/s): %.2f, #queue-req: %d,\n",
        worker.running(),
        worker.usedTokens(),
        worker.tokenUsage(),
        Scheduler.ACCEPT_LENGTH,
        work.tokens() / work.seconds(),
        worker.queued());
  }

  private String finished(ZonedDateTime now, Finished request, int promptTokens) {
    double received = now.toInstant().toEpochMilli() / 1e3 - request.durationSeconds();
    return String.format(
        ROOT,
        """
        [%1$s] INFO:     192.0.2.10:41000 - "POST /v1/chat/completions HTTP/1.1" %2$s
        [%1$s] {"event": "request.finished", "rid": "r%3$d", "obj": {"stream": true}, \
        "out": {"meta_info": {"id": "r%3$d", "finish_reason": {"type": %4$s}, \
        "prompt_tokens": %5$d, "cached_tokens": %6$d, "completion_tokens": %7$d, \
        "queue_time": %8$.3f, "e2e_latency": %9$.3f, "request_received_ts": %10$.3f, \
        "prefill_finished_time": %11$.3f}}}
        """,
        STAMP.format(now),
        request.aborted() ? "503 Service Unavailable" : "200 OK",
        ++requests,
        request.aborted() ? "\"abort\", \"status_code\": 503" : "\"stop\"",
        promptTokens,
        Scheduler.CACHED_TOKENS,
        request.completionTokens(),
        request.queueSeconds(),
        request.durationSeconds(),
        received,
        received + request.ttftSeconds());
  }
}
