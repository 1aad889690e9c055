package tokentail.cli.demo;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Writes the logs and result files of a small made-up fleet. Time is passed in, so it can follow
 * the wall clock or write an hour of history at once. Incidents begin in the first minute, end
 * after ten, and come again every 45 minutes. Only the slow replica never recovers.
 */
public final class DemoFleet {
  static final Duration TICK = Duration.ofMillis(200);
  private static final long TICKS_BETWEEN_BENCHMARKS = Duration.ofMinutes(1).dividedBy(TICK);
  private static final String SWEEP = "bench-sweep.json";
  private static final String SPEEDS = "bench-speed.jsonl";
  private static final String REQUESTS = "bench-requests.jsonl";

  /** Some hours of the busiest log. A demo that is left running keeps one rotated file of each. */
  private static final long ROTATION_BYTES = 32 << 20;

  private final List<SimulatedServer> servers =
      List.of(
          new SimulatedServer("chat-1", "chat-8b", new SglangLog(), 2, ScriptedFault.NONE),
          new SimulatedServer("chat-2", "chat-8b", new SglangLog(), 1, ScriptedFault.SLOWDOWN),
          new SimulatedServer("chat-3", "chat-8b", new SglangLog(), 1, ScriptedFault.SLOW_PEER),
          new SimulatedServer("docs-1", "docs-32b", new SglangLog(), 1, ScriptedFault.LONG_PROMPTS),
          new SimulatedServer(
              "agent-1", "agent-32b", new VllmLog(), 1, ScriptedFault.GROWING_QUEUE),
          new SimulatedServer("code-1", "code-32b", new VllmLog(), 1, ScriptedFault.NONE),
          new SimulatedServer("code-2", "code-32b", new VllmLog(), 1, ScriptedFault.STALL),
          new SimulatedServer(
              "search-1", "search-70b", new SglangLog(), 1, ScriptedFault.CACHE_FULL),
          new SimulatedServer("search-2", "search-70b", new SglangLog(), 1, ScriptedFault.CRASH),
          new SimulatedServer("batch-1", "summary-8b", new SglangLog(), 1, ScriptedFault.DRAIN));
  private final SimulatedBenchmarks benchmarks = new SimulatedBenchmarks("chat-8b");
  private final Map<String, StringBuilder> unwritten = new LinkedHashMap<>();
  private final Path folder;
  private final ZonedDateTime start;
  private long ticks;

  /** Stamps are written in the zone of {@code start}, which they do not name. */
  public DemoFleet(Path folder, ZonedDateTime start) {
    this(folder, start, Duration.ZERO);
  }

  /** The logs begin with so much healthy work before the start, from which speeds can be learnt. */
  public DemoFleet(Path folder, ZonedDateTime start, Duration history) {
    this.folder = folder;
    this.start = start;
    ticks = -history.dividedBy(TICK);
  }

  List<Path> files() {
    return Stream.concat(servers.stream().map(DemoFleet::logOf), Stream.of(SWEEP, SPEEDS, REQUESTS))
        .map(folder::resolve)
        .toList();
  }

  private static String logOf(SimulatedServer server) {
    return server.name() + ".log";
  }

  /** What will happen and when, one incident a line. */
  public List<String> timeline() {
    return servers.stream()
        .filter(server -> server.incident() != ScriptedFault.NONE)
        .sorted(Comparator.comparingInt(server -> server.incident().onsetSecond()))
        .map(
            server ->
                String.format(
                    Locale.ROOT,
                    "%3d s  %s %s",
                    server.incident().onsetSecond(),
                    server.name(),
                    server.incident().description()))
        .toList();
  }

  /** Appends to the files everything that happened up to {@code time}. */
  public void advanceTo(Instant time) throws IOException {
    long due = Duration.between(start.toInstant(), time).dividedBy(TICK);
    for (; ticks <= due; ticks++) {
      Duration elapsed = TICK.multipliedBy(ticks);
      ZonedDateTime now = start.plus(elapsed);
      for (SimulatedServer server : servers) {
        String text = server.tick(now, elapsed.toMillis() / 1e3, TICK.toMillis() / 1e3);
        append(logOf(server), text);
      }
      if (ticks % TICKS_BETWEEN_BENCHMARKS == 0) {
        append(SWEEP, benchmarks.sweep(now));
        append(SPEEDS, benchmarks.speeds(now));
        append(REQUESTS, benchmarks.requests(now));
        flush();
      }
    }
    flush();
  }

  private void append(String file, String text) {
    if (!text.isEmpty()) {
      unwritten.computeIfAbsent(file, name -> new StringBuilder()).append(text);
    }
  }

  private void flush() throws IOException {
    for (Map.Entry<String, StringBuilder> file : unwritten.entrySet()) {
      Path path = folder.resolve(file.getKey());
      if (Files.exists(path) && Files.size(path) > ROTATION_BYTES) {
        Files.move(path, folder.resolve(file.getKey() + ".1"), REPLACE_EXISTING);
      }
      Files.writeString(path, file.getValue(), CREATE, APPEND);
    }
    unwritten.clear();
  }
}
