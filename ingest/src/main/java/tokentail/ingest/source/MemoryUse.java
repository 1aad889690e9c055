package tokentail.ingest.source;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** How many bytes each of some holders has, against a limit that they share. */
public final class MemoryUse<T> {
  private final Map<T, Long> bytes = new HashMap<>();
  private final long limit;
  private long total;

  public MemoryUse(long limit) {
    this.limit = limit;
  }

  public void set(T holder, long now) {
    Long before = now == 0 ? bytes.remove(holder) : bytes.put(holder, now);
    total += now - (before == null ? 0 : before);
  }

  public boolean isOver() {
    return total > limit;
  }

  public T largest() {
    return Collections.max(bytes.entrySet(), Map.Entry.comparingByValue()).getKey();
  }
}
