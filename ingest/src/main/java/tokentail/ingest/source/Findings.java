package tokentail.ingest.source;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tokentail.events.Benchmark;
import tokentail.events.EventType;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Source;
import tokentail.ingest.parse.ParserSink;
import tokentail.ingest.parse.Skip;

/** What the parser made of one file, for {@code parse --explain}. It holds no text of a line. */
public final class Findings implements ParserSink {
  private static final int MOST_OFFSETS = 10;
  private static final int MOST_NAMES = 10_000;

  /** How often something was found, and in how many lines. */
  public static final class Tally {
    private final List<Long> firstOffsets = new ArrayList<>();
    private long count;
    private long lines;
    private long lastOffset = -1;

    private void add(long offset) {
      count++;
      if (offset != lastOffset) {
        lines++;
        if (firstOffsets.size() < MOST_OFFSETS) {
          firstOffsets.add(offset);
        }
      }
      lastOffset = offset;
    }

    public long count() {
      return count;
    }

    public long lines() {
      return lines;
    }

    public List<Long> firstOffsets() {
      return firstOffsets;
    }
  }

  public final Set<String> wrappers = new LinkedHashSet<>();
  public final Set<String> engines = new LinkedHashSet<>();
  public final Set<String> resultFormats = new LinkedHashSet<>();
  public final Set<String> advice = new LinkedHashSet<>();

  /** Each is a name and a node, which can be empty. */
  public final Set<List<String>> servers = new LinkedHashSet<>();

  public final Map<EventType, Tally> events = new EnumMap<>(EventType.class);
  public final Map<String, Tally> nearMisses = new LinkedHashMap<>();

  /** The kinds of event that each engine's lines gave. */
  public final Map<String, Set<EventType>> given = new HashMap<>();

  private final Tally any = new Tally();
  private long lines;
  private long estimated;

  public long lines() {
    return lines;
  }

  public long linesWithoutEvent() {
    return Math.max(0, lines - any.lines);
  }

  /** How many events have no sure time. */
  public long estimated() {
    return estimated;
  }

  @Override
  public void event(Observation event) {
    events.computeIfAbsent(event.type(), type -> new Tally()).add(event.offset());
    any.add(event.offset());
    estimated += event.timeEstimated() ? 1 : 0;
    add(event.source().server(), event.source().labels().getOrDefault(Source.NODE, ""));
    String engine = event.engine();
    if (event.body() instanceof Benchmark run) {
      resultFormats.add(String.valueOf(run.tool()));
    } else if (event.origin() == Origin.LOG && engine != null && engines.size() < MOST_NAMES) {
      engines.add(engine);
      given.computeIfAbsent(engine, name -> EnumSet.noneOf(EventType.class)).add(event.type());
    }
  }

  @Override
  public void lines(long read, long recognised) {
    lines += read;
  }

  @Override
  public void wrapper(String name) {
    wrappers.add(name);
  }

  @Override
  public void server(String name, String node, String engine) {
    engines.add(engine);
    add(name, node);
  }

  @Override
  public void nearMiss(String reason, long offset) {
    nearMisses.computeIfAbsent(reason, any -> new Tally()).add(offset);
  }

  @Override
  public void skipped(Skip reason, long offset) {
    nearMiss(reason.explanation(), offset);
  }

  @Override
  public void advice(String message) {
    advice.add(message);
  }

  private void add(String server, String node) {
    if (servers.size() < MOST_NAMES) {
      servers.add(List.of(server, node));
    }
  }
}
