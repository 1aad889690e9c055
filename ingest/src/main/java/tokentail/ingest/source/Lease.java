package tokentail.ingest.source;

import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;

/**
 * The right to commit the positions of logs that several agents share. It lasts for one generation
 * of a consumer group on the events cluster, and Kafka refuses a transaction that shows an older
 * one. What was read under a lease that has ended is dropped, to be read again by the next holder.
 */
public final class Lease {
  /** Begins the owner of a source topic's positions, and the {@code file} of its events. */
  public static final String TOPIC_PREFIX = "kafka:";

  private final String owner;
  private final int partition;
  private final ConsumerGroupMetadata member;
  private volatile boolean ended;

  /**
   * @param owner stands in place of a host's name in the keys of the positions
   * @param partition the partition of the positions topic that holds them
   */
  public Lease(String owner, int partition, ConsumerGroupMetadata member) {
    this.owner = owner;
    this.partition = partition;
    this.member = member;
  }

  public String owner() {
    return owner;
  }

  public int partition() {
    return partition;
  }

  public ConsumerGroupMetadata member() {
    return member;
  }

  /** Any thread may call it. Once it has ended, a lease is never used again. */
  public void end() {
    ended = true;
  }

  public boolean hasEnded() {
    return ended;
  }
}
