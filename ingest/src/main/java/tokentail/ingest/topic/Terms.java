package tokentail.ingest.topic;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.ingest.publish.SharedPositions;
import tokentail.ingest.source.Lease;

/** Starts a term from what is stored, and from what has become of the topic since. */
final class Terms {
  private static final Logger LOG = LoggerFactory.getLogger(Terms.class);

  private Terms() {}

  static Feed.Term begin(
      TopicContext context,
      String owner,
      Membership.Rebalance outcome,
      Admin admin,
      TopicShape survey)
      throws InterruptedException {
    TopicSpec spec = context.spec();
    List<Integer> ours = outcome.assigned().partitions();
    Set<String> numbers = ours.stream().map(String::valueOf).collect(Collectors.toSet());
    SharedPositions stored =
        SharedPositions.read(
            context.events(),
            context.topics(),
            owner,
            name -> Stored.isOf(numbers, name),
            context.clock());
    Map<String, Stored.Cursor> before = stored.values().take(Stored.CURSOR);
    // Asked after the positions were read, or the last holder might seem to be past the end.
    Map<Integer, Long> firsts = TopicShape.offsets(admin, spec.name(), ours, OffsetSpec.earliest());
    Map<Integer, Long> ends = TopicShape.offsets(admin, spec.name(), ours, OffsetSpec.latest());
    Map<Integer, Stored.Cursor> cursors = new TreeMap<>();
    int gaps = 0;
    for (int number : ours) {
      long end = requireNonNull(ends.get(number));
      long first = requireNonNull(firsts.get(number));
      Stored.Cursor cursor = before.get(String.valueOf(number));
      if (cursor == null) {
        cursor = new Stored.Cursor(survey.topicId(), first, end, null, spec.file(number));
      } else if (!cursor.topicId().equals(survey.topicId())) {
        LOG.warn(
            "{}: the topic was deleted and made again, so it is read from its start. Unread records of the old one are lost",
            spec.file(number));
        gaps++;
        cursor = cursor.at(survey.topicId(), first, end);
      } else if (cursor.offset() > end) {
        LOG.warn(
            "{} ends at offset {}, but was read up to {}: Kafka has lost records. Reading goes on from its end",
            spec.file(number),
            end,
            cursor.offset());
        gaps++;
        cursor = cursor.at(survey.topicId(), end, Math.min(end, cursor.historyEnd()));
      }
      cursors.put(number, cursor);
    }
    return new Feed.Term(
        new Lease(owner, stored.partition(), outcome.member()),
        outcome.assigned().count(),
        cursors,
        stored.values().take(Stored.SERVER),
        gaps);
  }
}
