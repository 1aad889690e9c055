package tokentail.ingest.parse.engine;

import static tokentail.ingest.parse.text.Checked.amount;
import static tokentail.ingest.parse.text.Checked.count;

import java.util.Map;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.PrefillBatch;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;
import tokentail.ingest.parse.text.LineTime.Trust;

/**
 * TensorRT-LLM with {@code print_iter_log}, which writes a line for every step.
 *
 * <pre>
 * [08/11/2026-13:05:10] [TRT-LLM] [I] iter = 7001, rank = 0, num_scheduled_requests = 30,
 *     host_step_time = 80.0ms, timestamp = 2026-08-11 13:05:10, states = {'num_ctx_requests': 2}
 * </pre>
 */
final class TensorRtLlm implements Engine {
  private static final int LONGEST_TAG = 40;
  private static final Map<String, String> SETTINGS =
      StartFacts.names("max_seq_len max_num_requests max_num_tokens max_batch_size");

  private final ServerReader server;

  TensorRtLlm(ServerReader server) {
    this.server = server;
  }

  @Override
  public EngineKind kind() {
    return EngineKind.TRTLLM;
  }

  @Override
  public Verdict read(Line line) {
    if (line.peek(3) == '/' && line.skip('[')) {
      long month = line.integer();
      long day = line.skip('/') ? line.integer() : -1;
      long year = line.skip('/') ? line.integer() : -1;
      long time = line.skip('-') ? Dates.timeOfDay(line) : Dates.NONE;
      if (line.skip("] ") && line.startsWith("[TRT-LLM]")) {
        server.time().offer(Trust.LINE, server.time().dates().local(year, month, day, time));
      }
    }
    if (!line.skip("[TRT-LLM]")) {
      return unlogged(line);
    }
    server.suspect(this);
    line.skipSpaces();
    boolean error = false;
    while (line.peek() == '[' && line.indexOf("]", LONGEST_TAG) >= 0) {
      error |= line.startsWith("[E]") || line.startsWith("[F]");
      line.skipPast("]");
      line.skipSpaces();
    }
    if (error) {
      return error(line);
    }
    if (line.startsWith("max_seq_len=")) {
      server.life().factsOfLaunch().pairs(line.excerpt(), SETTINGS);
      return Verdict.PART;
    }
    return line.startsWith("iter = ") || line.startsWith("iter: ") ? step(line) : Verdict.NOISE;
  }

  private Verdict error(Line line) {
    if (line.startsWith("Failed to initialize executor")) {
      server.life().forgetStop();
      return server.crashing(this, Cause.of(line));
    }
    if (line.startsWith("Error in event loop") || line.startsWith("Executor loop crashed")) {
      return server.crashing(this, Cause.of(line));
    }
    if (line.startsWith("Encountered an error in ")) {
      server.life().error(Cause.of(line));
    }
    return server.tracebacks().logged(line).orNoise();
  }

  /** Reads the banner and uvicorn's lines. No start is logged. */
  private Verdict unlogged(Line line) {
    if (!server.runs(this)) {
      return Verdict.FOREIGN;
    }
    if (line.startsWith("[TensorRT-LLM] TensorRT") && line.skipPast(" version: ")) {
      server.life().factsOfLaunch().version(line);
      server.life().forgetStop();
      return Verdict.PART;
    }
    if (line.skip("ERROR:  ")) {
      return Http.uvicornError(line, server);
    }
    if (line.skip("INFO:  ") && line.skipSpaces()) {
      if (line.startsWith("Shutting down")) {
        return server.stopped(this);
      }
      if (line.startsWith("Application startup complete.")) {
        return server.ready(this);
      }
    }
    return Verdict.FOREIGN;
  }

  private Verdict step(Line line) {
    boolean closed = line.lastIndexOf("}") >= 0;
    double scheduled = Double.NaN;
    double prompts = Double.NaN;
    double promptTokens = Double.NaN;
    double usage = Double.NaN;
    double seconds = Double.NaN;
    Long rank = null;
    for (Pairs pairs = new Pairs(line); pairs.next(); ) {
      switch (pairs.key()) {
        case "rank" -> rank = count(pairs.value());
        case "num_scheduled_requests" -> scheduled = pairs.value();
        case "num_ctx_requests" -> prompts = pairs.value();
        case "num_ctx_tokens" -> promptTokens = pairs.value();
        case "kv_cache_util" -> usage = pairs.value();
        case "host_step_time", "elapsed_time" -> seconds = pairs.seconds();
        case "timestamp" -> {
          line.moveTo(pairs.valueStart());
          server.time().read(Trust.TIMESTAMP_FIELD, line);
        }
        default -> {}
      }
    }
    if (Double.isNaN(scheduled) || !closed) {
      return Verdict.MALFORMED;
    }
    String worker = "rank" + (rank == null ? 0 : rank);
    // Only a forward pass updates the states, so an idle step repeats old ones.
    if (scheduled > 0 && promptTokens > 0) {
      server.emit(
          this,
          worker,
          new PrefillBatch(
              count(prompts), count(promptTokens), null, null, null, null, null, Map.of()));
    }
    // Not num_generation_tokens, which counts padding and rejected drafts.
    Double rate = amount(scheduled == 0 ? 0 : (scheduled - prompts) / seconds);
    server.emit(
        this,
        worker,
        new DecodeBatch(
            count(scheduled),
            null,
            null,
            amount(usage),
            rate,
            null,
            null,
            null,
            null,
            null,
            Map.of()));
    return Verdict.RECORD;
  }
}
