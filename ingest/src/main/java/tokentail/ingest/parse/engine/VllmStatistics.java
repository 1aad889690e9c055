package tokentail.ingest.parse.engine;

import static tokentail.ingest.parse.text.Checked.amount;
import static tokentail.ingest.parse.text.Checked.count;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tokentail.events.DecodeBatch;
import tokentail.events.Preemption;
import tokentail.ingest.parse.text.Line;

/**
 * vLLM's periodic statistics, and the lines that follow them.
 *
 * <pre>
 * Engine 000: Avg prompt throughput: 1.0 tokens/s, Avg generation throughput: 2.0 tokens/s,
 *     Running: 3 reqs, Waiting: 4 reqs, GPU KV cache usage: 5.0%, Prefix cache hit rate: 6.0%
 * </pre>
 */
final class VllmStatistics {
  private final ServerReader server;
  private final Engine engine;

  /** The worker of the last statistics line. Those that follow it name none. */
  private @Nullable String worker;

  /** When the logger was made, until its first line. That line's rates are means since then. */
  private long loggerBeganMillis;

  VllmStatistics(ServerReader server, Engine engine) {
    this.server = server;
    this.engine = engine;
  }

  Verdict read(Line line) {
    long index = -1;
    if (line.skip("Engine ")) {
      index = line.integer();
      if (!line.skip(": ")) {
        return Verdict.FOREIGN;
      }
    } else if (line.integer() >= 0 && !line.skip(" Engines Aggregated: ")) {
      return Verdict.FOREIGN;
    }
    if (line.startsWith("Avg prompt throughput: ") || line.startsWith("Avg prompt tput: ")) {
      return load(line, index);
    }
    // vLLM makes its logger just after "init engine". Older releases then print the other line.
    if (line.startsWith("vllm cache_config_info") || line.startsWith("init engine (profile")) {
      loggerBeganMillis = server.time().millis();
      return Verdict.NOISE;
    }
    if (line.skip("SpecDecoding metrics: ") || line.skip("Speculative metrics: ")) {
      return speculation(line);
    }
    if (line.skip("Prefix cache hit rate: GPU: ")) {
      Double rate = amount(line.number(2));
      return line.skip('%') || !line.mayBeCut() ? followUp(null, null, rate) : Verdict.MALFORMED;
    }
    return Verdict.FOREIGN;
  }

  void save(ObjectNode state) {
    if (loggerBeganMillis > 0) {
      state.put("logger_began", loggerBeganMillis);
    }
    if (worker != null) {
      state.put("worker", worker);
    }
  }

  void restore(JsonNode state) {
    loggerBeganMillis = state.path("logger_began").asLong();
    worker = state.path("worker").textValue();
  }

  private Verdict load(Line line, long index) {
    boolean cut =
        line.mayBeCut() && !line.endsWith("%") && !line.endsWith("%.") && !line.endsWith(" reqs");
    double promptTps = Double.NaN;
    double generationTps = Double.NaN;
    double running = Double.NaN;
    double queued = Double.NaN;
    double usage = Double.NaN;
    double hitRate = Double.NaN;
    double swapped = Double.NaN;
    Long preemptions = null;
    boolean sawUsage = false;
    for (Pairs pairs = new Pairs(line); pairs.next(); ) {
      String key = pairs.key();
      switch (key) {
        case "avg_prompt_throughput", "avg_prompt_tput" -> promptTps = pairs.value();
        case "avg_generation_throughput", "avg_generation_tput" -> generationTps = pairs.value();
        case "running", "reqs_running" -> running = pairs.value();
        case "waiting", "pending" -> queued = pairs.value();
        case "swapped" -> swapped = pairs.value();
        case "preemptions" -> preemptions = count(pairs.value());
        case "prefix_cache_hit_rate" -> hitRate = pairs.ratio();
        default -> {
          // The first device is the accelerator, whatever it is called.
          if (!sawUsage && (key.endsWith("kv_cache_usage") || key.endsWith("kv_cache_used"))) {
            sawUsage = true;
            usage = pairs.ratio();
          }
        }
      }
    }
    if (cut || !sawUsage) {
      return Verdict.MALFORMED;
    }
    worker = index < 0 ? null : "engine" + index;
    server.emit(
        engine,
        worker,
        new DecodeBatch(
            count(running),
            count(queued),
            null,
            amount(usage),
            amount(generationTps),
            amount(promptTps),
            null,
            null,
            amount(hitRate),
            null,
            extra(swapped)));
    if (preemptions != null && preemptions > 0) {
      server.emit(engine, worker, new Preemption(preemptions));
    }
    return Verdict.RECORD;
  }

  /**
   * The first line's rates cover the time since the logger was made. From 20 s on, a tick with
   * nothing to print has come between, so the usual interval holds.
   */
  private Map<String, Double> extra(double swapped) {
    double seconds = (server.time().millis() - loggerBeganMillis) / 1000.0;
    loggerBeganMillis = 0;
    Map<String, Double> extra = Double.isFinite(swapped) ? Map.of("swapped", swapped) : Map.of();
    if (seconds > 0 && seconds < 20) {
      extra = new TreeMap<>(extra);
      extra.put(DecodeBatch.INTERVAL, seconds);
    }
    return extra;
  }

  private Verdict speculation(Line line) {
    // A line with no newline yet may end inside a number. The figures that we take are whole if
    // token counts follow them, or if the line ends in a percent sign.
    boolean countsFollow = line.startsWith("Draft acceptance rate") && line.contains(" tokens");
    if (line.mayBeCut() && !countsFollow && !line.endsWith("%")) {
      return Verdict.MALFORMED;
    }
    Double length = null;
    Double rate = null;
    for (Pairs pairs = new Pairs(line); pairs.next(); ) {
      switch (pairs.key()) {
        case "mean_acceptance_length" -> length = amount(pairs.value());
        case "draft_acceptance_rate", "avg_draft_acceptance_rate" -> rate = amount(pairs.value());
        default -> {}
      }
    }
    return followUp(length, rate, null);
  }

  private Verdict followUp(
      @Nullable Double acceptLength, @Nullable Double acceptRate, @Nullable Double hitRate) {
    if (acceptLength == null && acceptRate == null && hitRate == null) {
      return Verdict.NOISE;
    }
    server.emit(
        engine,
        worker,
        new DecodeBatch(
            null, null, null, null, null, null, acceptLength, acceptRate, hitRate, null, Map.of()));
    return Verdict.RECORD;
  }
}
