package tokentail.ingest.topic;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Configurable;
import org.jspecify.annotations.Nullable;

/**
 * Splits a topic's partitions evenly among a group, and moves as few as it can. Kafka's own
 * assignors cannot, since the topic may be on another cluster than the group. So the members are
 * assigned no real partition, and the numbers travel as user data. It is public only for Kafka.
 */
public final class PartitionAssignor implements ConsumerPartitionAssignor, Configurable {
  /** The consumer setting that holds this member's {@link Member}. */
  static final String MEMBER = "tokentail.member";

  /**
   * What a member tells the leader, and what it is told.
   *
   * @param count how many partitions the topic has
   */
  record Partitions(boolean follows, int count, List<Integer> partitions) {
    ByteBuffer encode() {
      ByteBuffer data = ByteBuffer.allocate(9 + 4 * partitions.size());
      data.put((byte) (follows ? 1 : 0)).putInt(count).putInt(partitions.size());
      partitions.forEach(data::putInt);
      return data.flip();
    }

    static Partitions decode(ByteBuffer encoded) {
      ByteBuffer data = encoded.duplicate();
      return new Partitions(
          data.get() == 1,
          data.getInt(),
          Stream.generate(data::getInt).limit(data.getInt()).toList());
    }
  }

  /** The member's side of the talk. Kafka calls it inside {@code poll}. */
  interface Member {
    Partitions held();

    void assigned(Partitions assigned, ConsumerGroupMetadata member);
  }

  private @Nullable Member self;

  public PartitionAssignor() {}

  @Override
  public void configure(Map<String, ?> settings) {
    self = (Member) settings.get(MEMBER);
  }

  @Override
  public String name() {
    return "tokentail-source";
  }

  @Override
  public ByteBuffer subscriptionUserData(Set<String> topics) {
    return requireNonNull(self).held().encode();
  }

  @Override
  public void onAssignment(Assignment assignment, ConsumerGroupMetadata member) {
    requireNonNull(self).assigned(Partitions.decode(assignment.userData()), member);
  }

  @Override
  public GroupAssignment assign(org.apache.kafka.common.Cluster unused, GroupSubscription group) {
    Map<String, Partitions> held = new HashMap<>();
    group
        .groupSubscription()
        .forEach((id, wish) -> held.put(id, Partitions.decode(wish.userData())));
    Map<String, Assignment> result = new HashMap<>();
    split(held)
        .forEach((id, assigned) -> result.put(id, new Assignment(List.of(), assigned.encode())));
    return new GroupAssignment(result);
  }

  /**
   * An {@code ingest --once} gets everything if it is first and nobody follows, or else nothing.
   */
  static Map<String, Partitions> split(Map<String, Partitions> held) {
    int count = held.values().stream().mapToInt(Partitions::count).max().orElse(0);
    List<Map.Entry<String, Partitions>> readers = new ArrayList<>(new TreeMap<>(held).entrySet());
    readers.sort(Comparator.comparingInt(member -> -member.getValue().partitions().size()));
    if (held.values().stream().anyMatch(Partitions::follows)) {
      readers.removeIf(member -> !member.getValue().follows());
    } else {
      readers = readers.subList(0, 1);
    }
    TreeSet<Integer> free = new TreeSet<>(IntStream.range(0, count).boxed().toList());
    Map<String, List<Integer>> given = new HashMap<>();
    for (boolean keeping : new boolean[] {true, false}) {
      for (int n = 0; n < readers.size(); n++) {
        int share = count / readers.size() + (n < count % readers.size() ? 1 : 0);
        List<Integer> own = given.computeIfAbsent(readers.get(n).getKey(), id -> new ArrayList<>());
        for (Integer partition :
            keeping ? readers.get(n).getValue().partitions() : List.copyOf(free)) {
          if (own.size() < share && free.remove(partition)) {
            own.add(partition);
          }
        }
      }
    }
    Map<String, Partitions> result = new HashMap<>();
    held.forEach(
        (id, assigned) ->
            result.put(
                id, new Partitions(assigned.follows(), count, given.getOrDefault(id, List.of()))));
    return result;
  }
}
