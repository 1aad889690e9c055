package tokentail.ingest.topic;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;

/**
 * The shape of a topic at one moment.
 *
 * @param ends by partition, the offset after the last committed record
 */
record TopicShape(String topicId, int count, Map<Integer, Long> ends, long atMillis) {
  private static final int TIMEOUT_MILLIS = 5_000;

  /** Partitions that have no leader are left out of the ends, so that the others go on. */
  static TopicShape of(Admin admin, String topic, long atMillis) throws InterruptedException {
    TopicDescription found =
        await(
                admin
                    .describeTopics(
                        List.of(topic), new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                    .allTopicNames())
            .get(topic);
    List<Integer> led =
        requireNonNull(found).partitions().stream()
            .filter(partition -> partition.leader() != null && !partition.leader().isEmpty())
            .map(TopicPartitionInfo::partition)
            .toList();
    return new TopicShape(
        found.topicId().toString(),
        found.partitions().size(),
        offsets(admin, topic, led, OffsetSpec.latest()),
        atMillis);
  }

  static String clusterId(Admin admin) throws InterruptedException {
    return await(
        admin.describeCluster(new DescribeClusterOptions().timeoutMs(TIMEOUT_MILLIS)).clusterId());
  }

  static Map<Integer, Long> offsets(
      Admin admin, String topic, Collection<Integer> partitions, OffsetSpec which)
      throws InterruptedException {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    partitions.forEach(partition -> asked.put(new TopicPartition(topic, partition), which));
    var options = new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs(TIMEOUT_MILLIS);
    Map<Integer, Long> offsets = new HashMap<>();
    await(admin.listOffsets(asked, options).all())
        .forEach((partition, found) -> offsets.put(partition.partition(), found.offset()));
    return offsets;
  }

  private static <T> T await(KafkaFuture<T> answer) throws InterruptedException {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException known ? known : new KafkaException(e);
    }
  }
}
