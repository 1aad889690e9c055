package tokentail.ingest.parse.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.stored.StoredState;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Line;

/**
 * The rank tags of an SGLang line: {@code DP1 PP0 ATTN_CP0 TP2}. Each DP rank is a scheduler of its
 * own. The other ranks within it repeat its lines, and counting them would multiply every figure.
 */
final class SglangRanks {
  private static final int UNTAGGED = -1;
  private static final int HIGHEST_RANK = 4095;

  /**
   * The lowest TP rank seen of each DP rank, whose lines are the ones that count. With DP
   * attention, DP1 may consist of TP4 to TP7, so it is not always TP0.
   */
  private final Map<Integer, Integer> lowestTp = new HashMap<>();

  private int dp = UNTAGGED;
  private int tp = UNTAGGED;
  private int pp = UNTAGGED;
  private int cp = UNTAGGED;

  /** Starts on a new line. */
  void clear() {
    dp = UNTAGGED;
    tp = UNTAGGED;
    pp = UNTAGGED;
    cp = UNTAGGED;
  }

  /** Starts on a new run of the server. */
  void forget() {
    lowestTp.clear();
  }

  /** Reads a tag, if one starts here. */
  boolean read(Line line) {
    if (line.peek(1) != 'P' && line.peek(1) != 'T') {
      return false;
    }
    if (tag(line, "TP")) {
      tp = rank(line);
    } else if (tag(line, "DP")) {
      dp = rank(line);
    } else if (tag(line, "PP")) {
      pp = rank(line);
    } else if (tag(line, "ATTN_CP")) {
      cp = rank(line);
    } else {
      return false;
    }
    return true;
  }

  boolean any() {
    return dp != UNTAGGED || tp != UNTAGGED || pp != UNTAGGED;
  }

  boolean isCopy() {
    if (pp > 0 || cp > 0) {
      return true;
    }
    if (dp == UNTAGGED || tp == UNTAGGED) {
      return tp > 0;
    }
    return tp > lowestTp.merge(dp, tp, Math::min);
  }

  @Nullable String worker() {
    return dp == UNTAGGED ? null : "dp" + dp;
  }

  void save(ObjectNode state) {
    lowestTp.forEach(
        (worker, rank) -> state.withObjectProperty("lowest_tp").put(worker.toString(), rank));
  }

  void restore(JsonNode state, Consumer<String> warnings) {
    for (Map.Entry<String, JsonNode> entry : state.path("lowest_tp").properties()) {
      Long worker = StoredState.numberKey(entry.getKey(), warnings);
      if (worker != null && entry.getValue().asInt(UNTAGGED) >= 0) {
        lowestTp.put(worker.intValue(), entry.getValue().asInt());
      }
    }
  }

  private static boolean tag(Line line, String name) {
    return Bytes.isDigit(line.peek(name.length())) && line.skip(name);
  }

  private static int rank(Line line) {
    return (int) Math.min(line.integer(), HIGHEST_RANK);
  }
}
