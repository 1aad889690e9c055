package tokentail.exporter.detect;

/** What all the servers of a fleet are judged by. */
public final class Criteria {
  private final long idleAfterMillis;
  private final Peers peers;
  private volatile Objectives objectives;

  public Criteria(long idleAfterMillis, Objectives objectives, Peers peers) {
    this.idleAfterMillis = idleAfterMillis;
    this.objectives = objectives;
    this.peers = peers;
  }

  /** The least quiet after which a server is idle or stalled. */
  public long idleAfterMillis() {
    return idleAfterMillis;
  }

  public Peers peers() {
    return peers;
  }

  Objectives objectives() {
    return objectives;
  }

  public void setObjectives(Objectives objectives) {
    this.objectives = objectives;
  }
}
