package tokentail.ingest.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.kafka.Clients;
import tokentail.events.kafka.TopicCreator;
import tokentail.events.kafka.Topics;
import tokentail.events.text.Words;
import tokentail.ingest.publish.PositionHistory.Entry;
import tokentail.ingest.source.Lease;
import tokentail.ingest.source.StoredFormat;
import tokentail.ingest.tail.FileSourcePositions;
import tokentail.ingest.tail.Position;

/**
 * Takes positions back to the last events that a broker still has, so that agents read the rest
 * again. A lone broker has no replica to mend a segment whose end was cut off. This must run before
 * any agent uses it.
 */
public final class Rewind {
  private static final Logger LOG = LoggerFactory.getLogger(Rewind.class);

  /** What the history shows of one host. */
  private static final class Host {
    /** The end of its last commit whose events are there. */
    long wholeThrough = -1;

    /** By role, the last commit, and the last of those whose events are there. */
    final Map<String, Entry> last = new HashMap<>();

    final Map<String, AgentProgress> lastWhole = new HashMap<>();

    /** The roles whose last commit has lost events. */
    final Set<String> cut = new HashSet<>();
  }

  private final Clients clients;
  private final String topic;
  private final SurvivingEvents events;
  private final ToLongFunction<TopicPartition> compactedBefore;
  private final Map<String, Host> hosts = new TreeMap<>();

  private Rewind(
      Clients clients,
      String topic,
      SurvivingEvents events,
      ToLongFunction<TopicPartition> compactedBefore) {
    this.clients = clients;
    this.topic = topic;
    this.events = events;
    this.compactedBefore = compactedBefore;
  }

  /**
   * Checks every events topic, and returns whether some host has yet to read its logs again.
   *
   * @param compactedBefore the offset before which a partition has lost its earlier values
   */
  public static boolean whereEventsAreLost(
      Clients clients, ToLongFunction<TopicPartition> compactedBefore) throws InterruptedException {
    boolean waiting = false;
    try (Admin admin = clients.admin()) {
      Set<String> topics = TopicCreator.await(admin.listTopics().names());
      for (String topic : topics) {
        if (topics.contains(Topics.positionsOf(topic))) {
          waiting |=
              new Rewind(clients, topic, new SurvivingEvents(admin, topic), compactedBefore).run();
        }
      }
    }
    return waiting;
  }

  private boolean run() {
    PositionHistory.read(clients, Topics.positionsOf(topic), this::note);
    boolean waiting = false;
    for (var named : hosts.entrySet()) {
      String name = named.getKey();
      Host host = named.getValue();
      boolean rewound = !host.cut.isEmpty() && rewind(name, host);
      for (Entry last : host.last.values()) {
        if (host.cut.contains(last.name()) || last.read(AgentProgress.FORMAT).rewound()) {
          events.abortRest(transactionalId(last));
        }
      }
      Entry newest = Collections.max(host.last.values(), Comparator.comparingLong(Entry::offset));
      if (rewound || newest.read(AgentProgress.FORMAT).rewound()) {
        waiting = true;
        LOG.warn(
            "The end of {} was cut off, as by a power loss, and with it the last events of host {}."
                + " That host's next ingest or run reads them again from the logs that still hold them",
            topic,
            name);
      }
    }
    return waiting;
  }

  private void note(Entry entry) {
    if (!entry.isProgress()) {
      return;
    }
    Host host = hosts.computeIfAbsent(entry.owner(), any -> new Host());
    AgentProgress progress = entry.read(AgentProgress.FORMAT);
    host.last.put(entry.name(), entry);
    if (events.include(transactionalId(entry), progress)) {
      host.cut.remove(entry.name());
      host.lastWhole.put(entry.name(), progress);
      host.wholeThrough = host.cut.isEmpty() ? entry.offset() : host.wholeThrough;
    } else {
      host.cut.add(entry.name());
    }
  }

  private String transactionalId(Entry progress) {
    return Role.of(progress.name().equals(Role.FOLLOW.key))
        .transactionalId(topic, progress.owner());
  }

  /** Returns false if the earlier positions are gone, so that the loss can only be counted. */
  private boolean rewind(String name, Host host) {
    int partition = host.last.values().iterator().next().partition();
    Map<String, Entry> earlier = new HashMap<>();
    Map<String, Entry> undone = new LinkedHashMap<>();
    PositionHistory.read(
        clients,
        Topics.positionsOf(topic),
        entry -> {
          // A source topic's positions belong to no host, and a lone broker has one agent for them.
          boolean ours = entry.owner().equals(name) || entry.owner().startsWith(Lease.TOPIC_PREFIX);
          if (ours
              && entry.partition() == partition
              && !entry.isProgress()
              && !entry.kind().equals(Claim.FORMAT.kind())) {
            (entry.offset() <= host.wholeThrough ? earlier : undone).put(entry.key(), entry);
          }
        });
    boolean possible =
        compactedBefore.applyAsLong(new TopicPartition(Topics.positionsOf(topic), partition))
            <= host.wholeThrough + 1;
    long gaps =
        possible
            ? undone.values().stream()
                .filter(entry -> isGone(entry, earlier.get(entry.key())))
                .count()
            : 1;
    try (Producer<byte[], byte[]> producer = clients.producer(Map.of())) {
      for (Entry entry : possible ? undone.values() : List.<Entry>of()) {
        Entry before = earlier.get(entry.key());
        write(producer, entry, before == null ? null : before.value());
      }
      for (String role : host.cut) {
        Entry entry = requireNonNull(host.last.get(role));
        AgentProgress last = entry.read(AgentProgress.FORMAT);
        AgentProgress whole = host.lastWhole.getOrDefault(role, AgentProgress.NONE);
        AgentProgress now =
            new AgentProgress(
                last.owner(),
                last.sequence(),
                whole.readThroughMillis(),
                last.lostBytes(),
                last.gaps() + gaps,
                true,
                whole.eventEnds(),
                possible);
        write(producer, entry, StoredJson.write(now, AgentProgress.FORMAT));
      }
    }
    if (gaps > 0) {
      LOG.warn(
          "{} has lost events of host {} that cannot be read again, which counts as {}",
          topic,
          name,
          Words.plainCount(gaps, "gap"));
    }
    return possible;
  }

  /** Other kinds of source notice for themselves what is no longer there. */
  private static boolean isGone(Entry undone, @Nullable Entry earlier) {
    StoredFormat<Position> format = FileSourcePositions.LOG;
    return undone.kind().equals(format.kind())
        && undone.value() != null
        && !undone
            .read(format)
            .canBeReadAgainFrom(
                earlier == null || earlier.value() == null ? null : earlier.read(format));
  }

  private void write(Producer<byte[], byte[]> producer, Entry entry, byte @Nullable [] value) {
    Future<RecordMetadata> sent =
        producer.send(
            new ProducerRecord<>(
                Topics.positionsOf(topic), entry.partition(), entry.key().getBytes(UTF_8), value));
    producer.flush();
    TopicCreator.await(sent);
  }
}
