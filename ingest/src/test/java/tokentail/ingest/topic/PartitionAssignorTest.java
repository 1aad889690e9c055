package tokentail.ingest.topic;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PartitionAssignorTest {
  private static PartitionAssignor.Partitions follower(Integer... held) {
    return new PartitionAssignor.Partitions(true, 5, List.of(held));
  }

  @Test
  void aNewcomerTakesOnlyItsShare() {
    assertEquals(
        Map.of("a", follower(3, 4), "b", follower(0, 1), "c", follower(2)),
        PartitionAssignor.split(
            Map.of("a", follower(3, 4), "b", follower(0, 1, 2), "c", follower())));
  }

  @Test
  void aPartitionThatTwoRememberGoesToOne() {
    assertEquals(
        Map.of("a", follower(0, 1, 2), "b", follower(3, 4)),
        PartitionAssignor.split(Map.of("a", follower(0, 1, 2, 3, 4), "b", follower(0, 1))));
  }

  @Test
  void aLoadOfHistoryGetsNothingWhileAnAgentFollows() {
    PartitionAssignor.Partitions once = new PartitionAssignor.Partitions(false, 5, List.of());
    assertEquals(
        Map.of("a", once, "b", follower(0, 1, 2, 3, 4)),
        PartitionAssignor.split(Map.of("a", once, "b", follower())));
  }
}
