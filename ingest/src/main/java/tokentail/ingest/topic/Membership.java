package tokentail.ingest.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.jspecify.annotations.Nullable;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.Topics;

/** An agent's place in the group, on the events cluster, of those that read one topic. */
final class Membership implements PartitionAssignor.Member, AutoCloseable {
  /** The outcome of one rebalance. */
  record Rebalance(PartitionAssignor.Partitions assigned, ConsumerGroupMetadata member) {}

  private final Consumer<byte[], byte[]> consumer;
  private final boolean follows;
  private int count;
  private List<Integer> partitions = List.of();
  private @Nullable Rebalance news;

  /** The instance id lets an agent that was killed take its place again with no wait. */
  Membership(Clients events, Topics topics, String group, String host, boolean follows, int count) {
    this.follows = follows;
    this.count = count;
    consumer =
        events.consumer(
            Map.of(
                "group.id",
                group,
                "group.instance.id",
                UUID.nameUUIDFromBytes((follows + host).getBytes(UTF_8)).toString(),
                "partition.assignment.strategy",
                PartitionAssignor.class.getName(),
                PartitionAssignor.MEMBER,
                this));
    // A consumer joins its group only if it subscribes to something.
    consumer.subscribe(List.of(topics.positions()));
  }

  /**
   * Returns the outcome of each rebalance once. With {@code wait}, it gives the group's answers
   * time to come.
   */
  @Nullable Rebalance poll(boolean wait) {
    consumer.poll(Duration.ofMillis(wait ? 50 : 0));
    Rebalance outcome = news;
    news = null;
    return outcome;
  }

  /** Asks the group to assign anew a topic with this many partitions. */
  void rebalance(int partitionCount) {
    count = partitionCount;
    consumer.enforceRebalance();
  }

  @Override
  public PartitionAssignor.Partitions held() {
    return new PartitionAssignor.Partitions(follows, count, partitions);
  }

  @Override
  public void assigned(PartitionAssignor.Partitions assigned, ConsumerGroupMetadata member) {
    partitions = assigned.partitions();
    news = new Rebalance(assigned, member);
  }

  @Override
  public void close() {
    consumer.close(
        CloseOptions.timeout(Duration.ofSeconds(1))
            .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
  }
}
