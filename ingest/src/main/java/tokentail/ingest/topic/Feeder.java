package tokentail.ingest.topic;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import tokentail.events.Failure;
import tokentail.events.PathStatus;
import tokentail.events.kafka.KafkaErrors;
import tokentail.ingest.source.Lease;

/** The thread that talks to Kafka for one topic, so that no outage holds up other sources. */
final class Feeder implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Feeder.class);
  private static final long SURVEY_MILLIS = 1_000;
  private static final long RETRY_MILLIS = 1_000;

  private final TopicContext context;
  private final TopicSpec spec;
  private final Thread thread;

  private final Inbox inbox = new Inbox();
  private final Queue<Feed> waiting = new ArrayDeque<>();
  private @Nullable Admin admin;
  private @Nullable Membership membership;
  private Membership.@Nullable Rebalance outcome;
  private @Nullable TopicShape survey;
  private @Nullable Lease lease;
  private @Nullable Fetcher fetcher;
  private String owner = "";
  private @Nullable String complaint;
  private volatile PathStatus.@Nullable Problem problem;
  private volatile @Nullable Throwable fatal;
  private volatile long lagBytes;
  private volatile boolean closed;
  private volatile boolean refused;

  Feeder(TopicContext context) {
    this.context = context;
    spec = context.spec();
    thread = new Thread(this::run, "topic-" + spec.name());
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  /** Waits up to so long for the next feed. It throws what has ended the thread. */
  @Nullable Feed next(long millis) {
    if (fatal != null) {
      throw fatal instanceof Failure explained ? explained : new IllegalStateException(fatal);
    }
    return inbox.take(millis);
  }

  /** Stops reading for good, and leaves the partitions to the other agents. */
  void refuseUnkeyed() {
    refused = true;
    LOG.error(
        "{} is not read: its records are not keyed by node, so a server's lines can lie in several partitions,"
            + " where their order is lost. Have the shipper key them by node and write them to a new topic, or use a topic"
            + " with one partition. docs/sources.md has the settings",
        spec.path());
  }

  /** Why the topic is not being read. */
  PathStatus.@Nullable Problem problem() {
    return refused ? PathStatus.Problem.UNKEYED : problem;
  }

  long lagBytes() {
    return lagBytes;
  }

  private void run() {
    try {
      // With --once, the first problem ends the reading.
      while (!closed && !refused && (context.follows() || problem == null)) {
        try {
          step();
        } catch (InterruptException e) {
          throw new InterruptedException();
        } catch (KafkaException e) {
          failed(e);
          Thread.sleep(RETRY_MILLIS);
        }
      }
    } catch (InterruptedException e) {
      LOG.debug("Stopped reading {}", spec.path());
    } catch (RuntimeException | Error e) {
      fatal = e;
    } finally {
      Thread.interrupted();
      for (AutoCloseable client : Arrays.asList(membership, fetcher)) {
        Utils.closeQuietly(client, spec.path());
      }
      if (admin != null) {
        admin.close(Duration.ZERO);
      }
    }
  }

  private void step() throws InterruptedException {
    admin = admin != null ? admin : context.source().admin();
    if (owner.isEmpty()) {
      owner = identify(admin);
    }
    // First, so that an agent that has lost sight of the topic does not hold up a rebalance.
    pollGroup();
    TopicShape now = survey(admin);
    if (membership == null) {
      String group =
          context.topics().events() + ".source." + owner.substring(Lease.TOPIC_PREFIX.length());
      membership =
          new Membership(
              context.events(),
              context.topics(),
              group,
              context.settings().host(),
              context.follows(),
              now.count());
    }
    if (lease != null && lease.hasEnded()) {
      rebalance(now.count());
    } else if (outcome != null) {
      begin(outcome, admin, now);
    }
    if (fetcher != null && waiting.isEmpty()) {
      if (!fetcher.fetch(admin, waiting)) {
        rebalance(now.count());
      }
      lagBytes = fetcher == null ? 0 : fetcher.lagBytes();
    }
    handOver();
    if (complaint != null && fetcher != null && context.follows()) {
      LOG.info("{} is being read again", spec.path());
      complaint = null;
      problem = null;
    }
  }

  /** Positions go by the cluster's id, so they outlast a change of its addresses. */
  private String identify(Admin source) throws InterruptedException {
    String cluster = TopicShape.clusterId(source);
    if (spec.cluster() != null) {
      try (Admin ours = context.events().admin()) {
        if (cluster.equals(TopicShape.clusterId(ours))) {
          spec.refuseIfAmong(context.topics());
        }
      }
    }
    return spec.path() + "." + cluster;
  }

  private void pollGroup() {
    if (membership == null) {
      return;
    }
    try {
      Membership.Rebalance news = membership.poll(fetcher == null && outcome == null);
      if (news != null) {
        endTerm();
        outcome = news;
      }
    } catch (InterruptException e) {
      throw e;
    } catch (KafkaException e) {
      endTerm();
      Utils.closeQuietly(membership, spec.path());
      membership = null;
      throw new GroupFailure(e);
    }
  }

  /** A failure of the events cluster, as opposed to the topic's. */
  private static final class GroupFailure extends KafkaException {
    GroupFailure(KafkaException cause) {
      super(cause);
    }
  }

  private TopicShape survey(Admin source) throws InterruptedException {
    TopicShape before = survey;
    long now = context.clock().wallTime();
    if (before != null
        && (!context.follows() || (problem == null && now - before.atMillis() < SURVEY_MILLIS))) {
      return before;
    }
    TopicShape found = TopicShape.of(source, spec.name(), now);
    survey = found;
    if (before != null
        && !(before.topicId().equals(found.topicId()) && before.count() == found.count())) {
      rebalance(found.count());
    } else if (fetcher != null) {
      fetcher.aimAt(found);
    }
    return found;
  }

  private void begin(Membership.Rebalance result, Admin source, TopicShape now)
      throws InterruptedException {
    if (result.assigned().count() != now.count()) {
      rebalance(now.count());
      Thread.sleep(RETRY_MILLIS);
      return;
    }
    if (!context.follows() && result.assigned().partitions().isEmpty()) {
      complain(
          PathStatus.Problem.LEFT_OUT,
          "another ingest is reading it, so --once leaves it alone: stop that one first");
      return;
    }
    Feed.Term term = Terms.begin(context, owner, result, source, now);
    fetcher = new Fetcher(context.source(), spec, term, now, context.follows());
    lease = term.lease();
    outcome = null;
    waiting.add(term);
    LOG.info(
        "{}: reading {} of its {} partitions", spec.path(), term.cursors().size(), term.count());
  }

  private void rebalance(int count) {
    endTerm();
    if (membership != null) {
      membership.rebalance(count);
    }
  }

  /**
   * Each term is followed by a new generation of the group. Kafka then refuses any commit of the
   * old term that is still under way.
   */
  private void endTerm() {
    if (lease != null) {
      lease.end();
    }
    Utils.closeQuietly(fetcher, spec.path());
    waiting.clear();
    lease = null;
    fetcher = null;
    outcome = null;
  }

  /** Gives up after a moment if the reader is slow, since the group must be polled meanwhile. */
  private void handOver() throws InterruptedException {
    while (!waiting.isEmpty() && inbox.offer(waiting.element(), 100)) {
      waiting.remove();
    }
  }

  private void failed(KafkaException error) {
    if (error instanceof UnknownTopicOrPartitionException) {
      complain(
          PathStatus.Problem.NO_SUCH_PATH,
          "Kafka at "
              + context.source().bootstrapServers()
              + " has no such topic: check kafka-topic, or start the shipper");
    } else if (error instanceof GroupFailure || spec.cluster() == null) {
      complain(PathStatus.Problem.UNREADABLE, KafkaErrors.explain(error, context.events()));
    } else {
      // The cure lies in the source's own keys, which are named as the flags are.
      complain(
          PathStatus.Problem.UNREADABLE,
          KafkaErrors.explain(error, context.source())
              .replaceAll("--(kafka-config|bootstrap-servers)", "this source's $1"));
    }
  }

  private void complain(PathStatus.Problem kind, String message) {
    if (!message.equals(complaint)) {
      complaint = message;
      LOG.atLevel(context.follows() ? Level.WARN : Level.ERROR)
          .log(
              "{} is not read: {}{}",
              spec.path(),
              message,
              context.follows() ? "; trying again" : "");
    }
    problem = kind;
  }

  @Override
  public void close() {
    closed = true;
    try {
      // An interrupt could strike while it leaves the group, so it first gets time to end by
      // itself.
      thread.join(1_500);
      thread.interrupt();
      thread.join(1_000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
