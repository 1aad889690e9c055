package tokentail.ingest.parse.engine;

import static tokentail.ingest.parse.text.Checked.amount;
import static tokentail.ingest.parse.text.Checked.count;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.PrefillBatch;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Checked;
import tokentail.ingest.parse.text.Line;

/**
 * The pairs of an SGLang batch line, whose keys and order change from release to release.
 *
 * <pre>Decode batch [9151], #running-req: 16, #token: 88412, token usage: 0.23, #queue-req: 0</pre>
 */
final class SglangBatch {
  private static final int LONGEST_KEY = 64;

  private double running = Double.NaN;
  private double queued = Double.NaN;
  private double usedTokens = Double.NaN;
  private double usage = Double.NaN;
  private double deviceUsage = Double.NaN;
  private double generationTps = Double.NaN;
  private double promptTps = Double.NaN;
  private double acceptLength = Double.NaN;
  private double acceptRate = Double.NaN;
  private double newRequests = Double.NaN;
  private double newTokens = Double.NaN;
  private double cachedTokens = Double.NaN;
  private @Nullable Boolean cudaGraph;
  private Map<String, Double> extra = Map.of();

  private SglangBatch() {}

  /** Moves from the end of the head to the pairs, if this is a batch line after all. */
  static boolean follows(Line line) {
    if (line.skip(" [") && !(line.integer() >= 0 && line.skip(']'))) {
      return false;
    }
    return line.skip(',') || line.skip('.') || line.skip("(mixed");
  }

  /** The batch, or null if the line was cut: every release prints {@code #queue-req}. */
  static @Nullable Body read(Line line, boolean decode, SglangPages pages) {
    SglangBatch batch = new SglangBatch();
    Pairs pairs = new Pairs(line);
    // A bracket after a value starts another process's line, glued on.
    while (line.peek() != '[' && pairs.next()) {
      batch.take(pairs, line);
    }
    if (Double.isNaN(batch.queued) || (line.mayBeCut() && !endsWhole(pairs, line))) {
      return null;
    }
    return decode ? batch.decode() : batch.prefill(pages);
  }

  /**
   * Whether a line with no newline yet ends after a whole value. Rates have two decimals, so a last
   * {@code 47.2} is cut. Nothing but a comma follows the last pair.
   */
  private static boolean endsWhole(Pairs pairs, Line line) {
    if (line.isEmpty()) {
      boolean twoDecimals = line.bytes()[line.at() - 3] == '.';
      return !Double.isNaN(pairs.value()) && (twoDecimals || !pairs.key().endsWith("throughput"));
    }
    return line.endsWith(",") || line.endsWith("True") || line.endsWith("False");
  }

  private void take(Pairs pairs, Line line) {
    // A number with a unit, or the start of a word, is not a figure that we know.
    double value = Bytes.isWord(line.peek()) ? Double.NaN : pairs.value();
    switch (pairs.key()) {
      case "running_req" -> running = value;
      case "queue_req" -> queued = value;
      case "token", "full_token" -> usedTokens = value;
      case "token_usage", "full_token_usage" -> usage = higher(usage, value);
      case "gen_throughput" -> generationTps = value;
      case "input_throughput" -> promptTps = value;
      case "accept_len" -> acceptLength = value;
      case "accept_rate" -> acceptRate = value;
      case "new_seq" -> newRequests = value;
      case "new_token" -> newTokens = value;
      case "cached_token" -> cachedTokens = value;
      case "cuda_graph", "cpu_graph", "npu_graph", "musa_graph" -> {
        if (line.startsWith("True") || line.startsWith("False")) {
          cudaGraph = line.peek() == 'T';
        }
      }
      case "swa_token_usage", "mamba_usage" -> {
        usage = higher(usage, value);
        addExtra(pairs.key(), value);
      }
      case "gpu_token_usage", "cpu_token_usage" -> {
        deviceUsage = higher(deviceUsage, value);
        addExtra(pairs.key(), value);
      }
      default -> addExtra(pairs.key(), value);
    }
  }

  private void addExtra(String key, double value) {
    if (Double.isFinite(value)
        && !key.isEmpty()
        && key.length() <= LONGEST_KEY
        && extra.size() < Checked.MOST_EXTRAS) {
      extra = extra.isEmpty() ? new LinkedHashMap<>(8) : extra;
      extra.put(key, value);
    }
  }

  private static double higher(double known, double value) {
    return Double.isNaN(known) || value > known ? value : known;
  }

  private @Nullable Double fullestPool() {
    return amount(Double.isNaN(usage) ? deviceUsage : usage);
  }

  private DecodeBatch decode() {
    return new DecodeBatch(
        count(running),
        count(queued),
        count(usedTokens),
        fullestPool(),
        amount(generationTps),
        amount(promptTps),
        amount(acceptLength),
        amount(acceptRate),
        null,
        cudaGraph,
        extra);
  }

  private PrefillBatch prefill(SglangPages pages) {
    double padding = pages.padding(newRequests, newTokens);
    if (padding > 0) {
      addExtra(PrefillBatch.PADDING, padding);
    }
    return new PrefillBatch(
        count(newRequests),
        count(newTokens),
        count(cachedTokens),
        fullestPool(),
        count(running),
        count(queued),
        amount(promptTps),
        extra);
  }
}
