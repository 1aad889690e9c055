package tokentail.ingest.topic;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.Failure;
import tokentail.events.InFlight;
import tokentail.events.Lifecycle;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Pause;
import tokentail.events.PrefillBatch;
import tokentail.events.Source;
import tokentail.ingest.parse.LogParser;
import tokentail.ingest.parse.ParserSink;
import tokentail.ingest.parse.Span;
import tokentail.ingest.parse.engine.ServerKey;
import tokentail.ingest.source.LogCursor;
import tokentail.ingest.source.LogSession;

/**
 * One server's lines in a partition. Its parser can be put away as text, and is made when needed.
 */
final class ServerLog implements LogCursor {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** About what a log takes without its parser and its state, and what an empty parser adds. */
  private static final int PARKED_BYTES = 500;

  private static final int PARSER_BYTES = 4_000;

  /** This keeps a stored state far below Kafka's limit on a record. */
  private static final int MOST_STATE_CHARS = 256 << 10;

  /**
   * How often a state that has not changed is stored again, to show that its server is not gone.
   */
  private static final long REFRESH_MILLIS = Duration.ofMinutes(10).toMillis();

  private static final int MOST_WORKERS = 256;

  /** A server whose lines were this old when the topic was first read is taken to be gone. */
  private static final long LONG_GONE_MILLIS = Duration.ofHours(1).toMillis();

  final Partition partition;
  final String node;
  final String name;
  final String key;
  final Shipper shipper;
  long heardAtMillis;
  long sentAtMillis;
  long lastOffset;

  /** The label {@code node} of its events, which the user may have set. */
  String label = "";

  private final Set<String> busyWorkers = new HashSet<>(2);
  private long usualDelayMillis = Long.MAX_VALUE;
  private long delayAtMillis;
  private Stored.@Nullable Server stored;
  private @Nullable LogSession session;

  ServerLog(
      Partition partition,
      String node,
      String name,
      Shipper shipper,
      Stored.@Nullable Server stored) {
    this.partition = partition;
    this.node = node;
    this.name = name;
    this.shipper = shipper;
    key = ServerKey.of(name, node);
    this.stored = stored;
    if (stored != null) {
      heardAtMillis = stored.heardAtMillis();
      sentAtMillis = heardAtMillis;
      lastOffset = stored.offset();
      label = stored.node();
      if (stored.busy()) {
        busyWorkers.add("");
      }
    }
  }

  LogSession session(TopicContext context, TopicEvents out) {
    if (session == null) {
      session =
          new LogSession(
              context.shared(),
              context.parserSettings(name),
              stored == null ? null : tree(stored.parser()),
              this,
              out.summary,
              event -> out.give(noted(event)));
      session.open(0, 0);
    }
    return session;
  }

  /** The state of a parser that has read nothing worth keeping. */
  static String blankState(TopicContext context) {
    LogParser parser = new LogParser(context.parserSettings(""), ParserSink.NONE, null);
    parser.open(0, "", 0);
    return state(parser);
  }

  @Override
  public String file() {
    return partition.file;
  }

  @Override
  public String skippedAt(long unused) {
    return partition.skippedAt(lastOffset);
  }

  @Override
  public boolean isHistory(long unused) {
    return lastOffset < partition.historyEnd;
  }

  @Override
  public long modifiedMillis() {
    return sentAtMillis;
  }

  /** The server's latest line may lie anywhere further on in the partition. */
  @Override
  public long lastWriteMillis() {
    return 0;
  }

  /** Takes note of an event, and returns it with the offset of its record. */
  private Observation noted(Observation event) {
    boolean longGone = event.stale() && event.observedAtMillis() - sentAtMillis > LONG_GONE_MILLIS;
    if (event.origin() == Origin.LOG && !event.backfill() && !longGone) {
      saw(event);
    }
    return event.withOffset(lastOffset);
  }

  /** Learns whether silence would make the server look stalled, and how late its shipper is. */
  private void saw(Observation event) {
    label = event.source().labels().getOrDefault(Source.NODE, "");
    Body body = event.body();
    if (body instanceof DecodeBatch batch) {
      load(event, batch.runningRequests(), batch.waitingRequests());
    } else if (body instanceof PrefillBatch batch) {
      load(event, batch.runningRequests(), batch.waitingRequests());
    } else if (body instanceof InFlight flight) {
      load(event, flight.runningRequests(), null);
    } else if (body instanceof Pause
        || (body instanceof Lifecycle life && life.state() != Lifecycle.State.UNHEALTHY)) {
      busyWorkers.clear();
    }
    if (!event.timeEstimated()) {
      // Only a change of the delay tells of lag, since the stamps may be in any zone. The usual
      // delay creeps up, so that a clock that was set back does not pass for lag for ever.
      long now = event.observedAtMillis();
      long delay = now - event.timeMillis();
      usualDelayMillis =
          usualDelayMillis >= delay
              ? delay
              : Math.min(delay, usualDelayMillis + (now - delayAtMillis) / 20);
      delayAtMillis = now;
      shipper.late(delay - usualDelayMillis);
    }
  }

  private void load(Observation event, @Nullable Long running, @Nullable Long queued) {
    // A server must count as busy here whenever the exporter would say that it has work left.
    // SGLang's last line before it idles still shows running requests, so those do not count.
    boolean busy =
        (queued != null && queued > 0)
            || (running != null
                && running > 0
                && EngineKind.of(event.engine()) != EngineKind.SGLANG)
            || (event.body() instanceof DecodeBatch line && line.transferringRequests() > 0);
    String worker = requireNonNullElse(event.worker(), "");
    busyWorkers.remove("");
    if (!busy) {
      busyWorkers.remove(worker);
    } else if (busyWorkers.size() < MOST_WORKERS) {
      busyWorkers.add(worker);
    }
  }

  boolean isBusy() {
    return !busyWorkers.isEmpty();
  }

  boolean isStored() {
    return stored != null;
  }

  /** Returns what must be stored, or null if the stored value will do. */
  Stored.@Nullable Server save(String blankState) {
    if (session == null) {
      return null;
    }
    LogParser parser = session.parser();
    String state = state(parser);
    for (int round = 0; state.length() > MOST_STATE_CHARS; round++) {
      session.forgetSome();
      state = round < 16 ? state(parser) : blankState;
    }
    boolean same =
        stored == null
            ? state.equals(blankState)
            : state.equals(stored.parser())
                && stored.held().equals(parser.held())
                && stored.busy() == isBusy()
                && (stored.offset() < partition.historyEnd) == (lastOffset < partition.historyEnd)
                && heardAtMillis - stored.heardAtMillis() < REFRESH_MILLIS;
    if (same) {
      return null;
    }
    stored = new Stored.Server(label, isBusy(), heardAtMillis, lastOffset, state, parser.held());
    return stored;
  }

  /** The pieces that its parser held when it was stored. */
  List<Span> storedPieces() {
    return stored == null ? List.of() : stored.held();
  }

  boolean holdsPieces() {
    return session != null && !session.parser().held().isEmpty();
  }

  /** Lets go of the parser, whose state must have been saved. */
  void park() {
    session = null;
  }

  long parkedBytes() {
    return PARKED_BYTES
        + 2L * (name.length() + node.length())
        + (stored == null ? 0 : stored.parser().length());
  }

  long parserBytes() {
    return session == null
        ? 0
        : PARSER_BYTES + session.parser().recordBytes() + session.parser().stateBytes();
  }

  /** The last stamp changes with every line, and a record's own time can stand in for it. */
  private static String state(LogParser parser) {
    return ((ObjectNode) parser.checkpoint().state()).without("stamp").toString();
  }

  private static @Nullable JsonNode tree(String state) {
    try {
      return JSON.readTree(state);
    } catch (IOException e) {
      throw new Failure("a stored parser state is not JSON: use another --topic", e);
    }
  }
}
