package tokentail.ingest.topic;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.ReadTime;
import tokentail.ingest.parse.Span;
import tokentail.ingest.parse.engine.ServerKey;
import tokentail.ingest.source.Lease;
import tokentail.ingest.source.LogSession;
import tokentail.ingest.source.PositionChange;

/** The servers of one term: it stores what changes of them, and keeps them within the heap. */
final class ServerLogs {
  private static final long MOST_PARSER_BYTES = Runtime.getRuntime().maxMemory() / 4;
  private static final long MOST_PARKED_BYTES = Runtime.getRuntime().maxMemory() / 6;

  /** A little longer than the exporter keeps a silent server by default. */
  private static final long HOLD_MILLIS = Duration.ofHours(25).toMillis();

  private final TopicContext context;
  private final TopicEvents out;
  private final Lease lease;
  private final String blankState;
  private final Map<String, Shipper> shippers = new HashMap<>();

  /** Each has the log that was used longest ago first. The values are their sizes. */
  private final Map<ServerLog, Long> all = new LinkedHashMap<>(16, 0.75f, true);

  private final Map<ServerLog, Long> withParser = new LinkedHashMap<>(16, 0.75f, true);
  private final Set<ServerLog> unsaved = new HashSet<>();
  private final Set<ServerLog> unsettled = new HashSet<>();
  private final Map<String, PositionChange<?>> changes = new HashMap<>();

  /** By partition and offset, the logs that had a piece of an unfinished line in that record. */
  private final Map<List<Long>, Set<ServerLog>> toRecall = new HashMap<>();

  private long parkedBytes;
  private long parserBytes;

  ServerLogs(
      TopicContext context, TopicEvents out, Feed.Term term, Map<Integer, Partition> partitions) {
    this.context = context;
    this.out = out;
    lease = term.lease();
    blankState = ServerLog.blankState(context);
    term.servers().entrySet().stream()
        .sorted(Comparator.comparingLong(entry -> entry.getValue().heardAtMillis()))
        .forEach(
            entry -> {
              String[] parts = entry.getKey().split("/", 2);
              Partition partition = requireNonNull(partitions.get(Integer.valueOf(parts[0])));
              ServerLog log =
                  add(
                      partition,
                      ServerKey.node(parts[1]),
                      ServerKey.name(parts[1]),
                      entry.getValue());
              log.shipper.heardBefore(log.heardAtMillis);
              // It may have been stored while a crash waited for its reason.
              unsettled.add(log);
              log.storedPieces()
                  .forEach(
                      span ->
                          toRecall
                              .computeIfAbsent(
                                  List.of((long) partition.number, span.fileId()),
                                  any -> new LinkedHashSet<>())
                              .add(log));
            });
  }

  /** Gives the parsers back the pieces that they had from this record. */
  void recall(ConsumerRecord<byte[], byte[]> record) {
    Set<ServerLog> owners = toRecall.remove(List.of((long) record.partition(), record.offset()));
    byte[] value = record.value();
    for (ServerLog log : owners == null || value == null ? Set.<ServerLog>of() : owners) {
      for (Span span : log.storedPieces()) {
        if (span.fileId() == record.offset() && span.to() <= value.length) {
          log.session(context, out)
              .parser()
              .recall(span, Arrays.copyOfRange(value, (int) span.from(), (int) span.to()));
        }
      }
      weigh(log);
    }
    fit();
  }

  ServerLog find(Partition partition, String node, String name) {
    Map<String, ServerLog> onNode = partition.logs.get(node);
    ServerLog log = onNode == null ? null : onNode.get(name);
    return log != null ? log : add(partition, node, name, null);
  }

  private ServerLog add(
      Partition partition, String node, String name, Stored.@Nullable Server stored) {
    ServerLog log =
        new ServerLog(
            partition, node, name, shippers.computeIfAbsent(node, any -> new Shipper()), stored);
    partition.logs.computeIfAbsent(node, any -> new HashMap<>(2)).put(name, log);
    weigh(log);
    return log;
  }

  /** The log's session, for reading this record. Call {@link #fit} before the next. */
  LogSession reading(ServerLog log, long offset, ReadTime time) {
    log.heardAtMillis = time.observedAtMillis();
    return overhearing(log, offset, time);
  }

  /** The same for a line about the log's node, which is no sign that the server is still there. */
  LogSession overhearing(ServerLog log, long offset, ReadTime time) {
    log.lastOffset = offset;
    log.sentAtMillis = time.modifiedAtMillis();
    log.shipper.heard(time.observedAtMillis());
    unsettled.add(log);
    return session(log);
  }

  private LogSession session(ServerLog log) {
    LogSession session = log.session(context, out);
    // The maps keep their order of access, so these look-ups also make the log the last to be put
    // away.
    if (unsaved.add(log) && (all.get(log) == null || withParser.get(log) == null)) {
      weigh(log);
    }
    return session;
  }

  /** Notes the log's present size. */
  void weigh(ServerLog log) {
    long parked = log.parkedBytes();
    long parser = log.parserBytes();
    parkedBytes += parked - requireNonNullElse(all.put(log, parked), 0L);
    parserBytes +=
        parser
            - requireNonNullElse(
                parser == 0 ? withParser.remove(log) : withParser.put(log, parser), 0L);
  }

  /** Puts parsers away, and then forgets servers, until the rest fits. */
  void fit() {
    while (parserBytes > MOST_PARSER_BYTES) {
      // A parser that is put away loses the start of its unfinished line, so such go last.
      park(
          withParser.keySet().stream()
              .filter(log -> !log.holdsPieces())
              .findFirst()
              .orElse(withParser.keySet().iterator().next()));
    }
    while (parkedBytes > MOST_PARKED_BYTES) {
      ServerLog oldest = all.keySet().iterator().next();
      if (oldest.isStored()) {
        context.report().countSkipped("state_forgotten");
        warnOfForgetting();
      }
      forget(oldest);
    }
  }

  private void warnOfForgetting() {
    if (out.summary.isNews(ServerLogs.class)) {
      context
          .report()
          .warn(
              context.spec().path()
                  + ": it has more servers than fit in memory, so the longest silent are forgotten, and their later events may lack a model: add agents, or raise -Xmx in JAVA_OPTS");
    }
  }

  private void park(ServerLog log) {
    if (unsaved.remove(log)) {
      save(log);
    }
    log.park();
    parserBytes -= requireNonNullElse(withParser.remove(log), 0L);
  }

  private void forget(ServerLog log) {
    if (log.isStored()) {
      change(log, null);
    }
    unsaved.remove(log);
    unsettled.remove(log);
    parkedBytes -= requireNonNullElse(all.remove(log), 0L);
    parserBytes -= requireNonNullElse(withParser.remove(log), 0L);
    Map<String, ServerLog> onNode = requireNonNull(log.partition.logs.get(log.node));
    onNode.remove(log.name);
    if (onNode.isEmpty()) {
      log.partition.logs.remove(log.node);
    }
  }

  /** Lets the parsers of silent servers finish. With {@code ending}, all count as silent. */
  void settle(boolean ending) {
    for (ServerLog log : List.copyOf(unsettled)) {
      boolean still = ending || LogSession.isQuiet(log.partition.throughMillis - log.heardAtMillis);
      if (still && unsettled.remove(log)) {
        session(log).settle();
        log.partition.touch();
        fit();
      }
    }
  }

  /** Drops the servers that have been silent for {@code --keep-positions}, and their shippers. */
  void sweep() {
    long keptMillis = context.settings().keepPositions().toMillis();
    Set<String> nodes = new HashSet<>();
    for (ServerLog log : List.copyOf(all.keySet())) {
      if (log.partition.throughMillis - log.heardAtMillis > keptMillis) {
        forget(log);
      } else {
        nodes.add(log.node);
      }
    }
    shippers.keySet().retainAll(nodes);
  }

  /**
   * Reports how far each node's lines have come. Only a server with work in hand can look stalled,
   * so the nodes of the others are left out.
   */
  void hold(NodeReadThrough times, long nowMillis) {
    for (ServerLog log : all.keySet()) {
      if (log.isBusy() && nowMillis - log.heardAtMillis < HOLD_MILLIS) {
        times.node(log.label, log.partition.file, log.shipper.throughMillis(nowMillis));
      }
    }
  }

  List<PositionChange<?>> takeChanges() {
    unsaved.forEach(this::save);
    unsaved.clear();
    List<PositionChange<?>> taken = new ArrayList<>(changes.values());
    changes.clear();
    return taken;
  }

  private void save(ServerLog log) {
    Stored.Server value = log.save(blankState);
    if (value != null) {
      change(log, value);
      weigh(log);
    }
  }

  private void change(ServerLog log, Stored.@Nullable Server value) {
    String name = Stored.name(log.partition.number, log.key);
    changes.put(name, new PositionChange<>(Stored.SERVER, log.partition.file, value, name, lease));
  }
}
