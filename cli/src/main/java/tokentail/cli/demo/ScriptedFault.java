package tokentail.cli.demo;

/** What happens to a simulated server in each round of the demo. */
enum ScriptedFault {
  NONE(0, "is healthy"),
  CACHE_FULL(0, "has a full KV cache, and retracts requests"),
  DRAIN(15, "drains: its throughput falls, and nothing is wrong"),
  STALL(20, "hangs in the middle of its requests, and soon shows as stalled"),
  SLOWDOWN(45, "slows down under the same load"),
  CRASH(60, "runs out of memory"),
  LONG_PROMPTS(30, "gets much longer prompts: it slows down, and nothing is wrong"),
  GROWING_QUEUE(5, "gets more requests than it can serve, with KV cache to spare"),
  SLOW_PEER(0, "has half the speed of its peers, and always has had");

  private static final int ROUND_SECONDS = 45 * 60;

  private static final int RECOVERY_SECOND = 10 * 60;

  private final int onsetSecond;
  private final String description;

  ScriptedFault(int onsetSecond, String description) {
    this.onsetSecond = onsetSecond;
    this.description = description;
  }

  /** For how long the incident has been under way; negative if it is not. */
  double ageSeconds(double secondsSinceStart) {
    if (this == SLOW_PEER) {
      return 0;
    }
    double second = secondsSinceStart % ROUND_SECONDS;
    return second < RECOVERY_SECOND ? second - onsetSecond : -1;
  }

  int onsetSecond() {
    return onsetSecond;
  }

  String description() {
    return description;
  }
}
