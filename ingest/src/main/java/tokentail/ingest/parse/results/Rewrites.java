package tokentail.ingest.parse.results;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Keeps a result file that is rewritten after each step from giving its old results again. If the
 * new version starts with the same result as the old one, it is taken for the same run with more
 * results. Otherwise it is another run, and all its results are new.
 */
public final class Rewrites {
  /** Results remembered from each end of a file. Those between are only counted. */
  private static final int KEPT = 512;

  /** The {@link Identity identities} of one file's results. */
  private static final class Trail {
    final List<Integer> hashes = new ArrayList<>(0);
    long between;

    long size() {
      return hashes.size() + between;
    }

    void add(int hash) {
      hashes.add(hash);
      if (hashes.size() > 2 * KEPT) {
        hashes.remove(KEPT);
        between++;
      }
    }

    void save(ObjectNode saved) {
      ArrayNode list = saved.put("between", between).putArray("hashes");
      hashes.forEach(list::add);
    }

    void restore(JsonNode saved) {
      saved.path("hashes").forEach(hash -> hashes.add(hash.asInt()));
      between = hashes.isEmpty() ? 0 : Math.max(0, saved.path("between").asLong());
    }
  }

  private final BitSet matched = new BitSet(0);
  private Trail before = new Trail();
  private Trail now = new Trail();
  private long matchedBetween;

  public Rewrites(JsonNode state) {
    now.restore(state.path("results"));
    JsonNode rewrite = state.path("rewrite");
    before.restore(rewrite);
    matchedBetween = rewrite.path("matched_between").asLong();
    for (JsonNode index : rewrite.path("matched")) {
      if (index.asInt() >= 0 && index.asInt() < before.hashes.size()) {
        matched.set(index.asInt());
      }
    }
  }

  public void newFile() {
    // If ten results are rewritten, and we see three before the next rewrite begins, then the
    // next version is compared with the ten.
    before = now.size() >= before.size() ? now : before;
    now = new Trail();
    matched.clear();
    matchedBetween = 0;
  }

  /** Notes the file's next result, and says whether the file before it lacked this one. */
  public boolean isNew(Result result) {
    int hash = result.identity();
    if (now.size() == 0 && before.size() > 0 && before.hashes.get(0) != hash) {
      before = new Trail();
    }
    now.add(hash);
    if (matched.nextClearBit(0) >= KEPT && matchedBetween < before.between) {
      matchedBetween++;
      return false;
    }
    for (int i = matched.nextClearBit(0);
        i < before.hashes.size();
        i = matched.nextClearBit(i + 1)) {
      if (before.hashes.get(i) == hash) {
        matched.set(i);
        return false;
      }
    }
    return true;
  }

  public boolean sawResults() {
    return now.size() > 0 || before.size() > 0;
  }

  public void save(ObjectNode state) {
    if (now.size() > 0) {
      now.save(state.putObject("results"));
    }
    if (matched.cardinality() < before.hashes.size()) {
      ObjectNode rewrite = state.putObject("rewrite").put("matched_between", matchedBetween);
      before.save(rewrite);
      ArrayNode indexes = rewrite.putArray("matched");
      matched.stream().forEach(indexes::add);
    }
  }
}
