package tokentail.exporter.detect;

import java.util.HashMap;
import java.util.Map;

/** What a detector has learnt of its server's speed. It can outlive the server's series. */
public final class Learnt {
  /** By worker, with "" for a server's only one. */
  private final Map<String, SpeedMemory> memories = new HashMap<>();

  Learnt() {}

  Map<String, SpeedMemory> memories() {
    return memories;
  }

  public boolean isEmpty() {
    return memories.values().stream().allMatch(SpeedMemory::isEmpty);
  }
}
