package tokentail.ingest.tail;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.GZIPOutputStream;
import tokentail.events.DecodeBatch;
import tokentail.events.Observation;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.Reporter;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.source.StateBudget;
import tokentail.ingest.source.SteadyClock;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.PathGlob;

/**
 * A tailer over real files, with a clock that tests move and a store that commits events and
 * positions together. With a seed other than 0, it is killed at random before commits.
 */
final class Rig implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  final Path folder;
  final MockClock clock = new MockClock();
  final List<Observation> committed = new ArrayList<>();
  final Map<String, String> stored = new HashMap<>();
  final MeterRegistry meters = new SimpleMeterRegistry();
  List<FileSpec> sources;
  ReadSettings.Mode mode = ReadSettings.Mode.FOLLOW;
  Duration ignoreOlder;
  Duration backfillOlder;
  int maxFiles = 10_000;
  long maxHeldBytes = 1 << 30;
  long stateBytes = Long.MAX_VALUE;
  TailLimits limits = TailLimits.ofThisProcess();
  Tailer tailer;
  Reporter report;

  private final Random killer;
  private final List<Observation> pending = new ArrayList<>();
  private int written;

  Rig(Path folder, long seed, String... paths) throws IOException {
    this.folder = folder.toRealPath();
    killer = seed == 0 ? null : new Random(seed);
    clock.add(Duration.ofMillis(System.currentTimeMillis()));
    follow(paths);
  }

  void follow(String... paths) {
    sources =
        List.of(
            FileSpec.of(
                Arrays.stream(paths).map(path -> new PathGlob(folder + "/" + path)).toList(),
                List.of(),
                ZoneOffset.UTC));
  }

  static String line(long number) {
    return "[2026-03-02 10:00:00 TP0] Decode batch. #running-req: 3, #token: "
        + number
        + ", token usage: 0.11, gen throughput (token/s): 4785.28, #queue-req: 0\n";
  }

  /** The next numbered lines. */
  String lines(int count) {
    return IntStream.range(0, count)
        .mapToObj(unused -> line(written++))
        .collect(Collectors.joining());
  }

  Path path(String name) {
    return folder.resolve(name);
  }

  void append(String name, int count) throws IOException {
    append(name, lines(count));
  }

  void append(String name, String text) throws IOException {
    append(name, text.getBytes(UTF_8));
  }

  void append(String name, byte[] bytes) throws IOException {
    Files.createDirectories(path(name).getParent());
    Files.write(path(name), bytes, CREATE, APPEND);
    touch(name);
  }

  void writeAt(String name, long offset, String text) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path(name).toFile(), "rw")) {
      file.seek(offset);
      file.write(text.getBytes(UTF_8));
    }
    touch(name);
  }

  void resize(String name, long size) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path(name).toFile(), "rw")) {
      file.setLength(size);
    }
    touch(name);
  }

  void touch(String name) throws IOException {
    clock.add(Duration.ofMillis(1));
    Files.setLastModifiedTime(path(name), FileTime.fromMillis(clock.wallTime()));
  }

  void move(String from, String to) throws IOException {
    Files.createDirectories(path(to).getParent());
    Files.move(path(from), path(to), StandardCopyOption.REPLACE_EXISTING);
  }

  void copyTruncate(String from, String to) throws IOException {
    append(to, Files.readAllBytes(path(from)));
    resize(from, 0);
  }

  byte[] compressed(String name) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(bytes)) {
      Files.copy(path(name), gzip);
    }
    return bytes.toByteArray();
  }

  /** As the gzip program does, which keeps the modification time. */
  void gzip(String name) throws IOException {
    Files.write(path(name + ".gz"), compressed(name));
    Files.setLastModifiedTime(path(name + ".gz"), Files.getLastModifiedTime(path(name)));
    Files.delete(path(name));
  }

  /** One tick of an agent that cannot reach Kafka. */
  void watch() throws IOException {
    clock.add(Duration.ofMillis(400));
    if (tailer == null) {
      List<Position> positions = new ArrayList<>();
      for (String json : stored.values()) {
        positions.add(JSON.readValue(json, Position.class));
      }
      TailSettings settings = new TailSettings(sources, List.of(), maxFiles, maxHeldBytes);
      ReadSettings reading =
          new ReadSettings("host", mode, ignoreOlder, backfillOlder, Duration.ofDays(7));
      report = new Reporter(meters, reading.follows());
      SourceContext context =
          new SourceContext(reading, report, new SteadyClock(clock), new StateBudget(stateBytes));
      tailer = new Tailer(settings, positions, Set.of(), pending::add, context, limits);
    }
    tailer.watch();
  }

  /** One tick, in which so many events fit. */
  void poll(int room) throws IOException {
    watch();
    tailer.read(() -> pending.size() < room);
    if (killer != null && killer.nextInt(8) == 0) {
      stop();
      return;
    }
    for (var change : tailer.takePositions().entrySet()) {
      stored.remove(change.getKey());
      if (change.getValue().isPresent()) {
        stored.put(change.getKey(), JSON.writeValueAsString(change.getValue().get()));
      }
    }
    committed.addAll(pending);
    pending.clear();
  }

  void run(int seconds) throws IOException {
    for (long end = clock.wallTime() + seconds * 1000L; clock.wallTime() < end; ) {
      poll(Integer.MAX_VALUE);
    }
  }

  /** Long enough for every look that the tailer takes only now and then. */
  void settle() throws IOException {
    run(30);
  }

  /** Drops all that is not committed, as kill -9 does. The next tick starts anew. */
  void stop() {
    if (tailer != null) {
      tailer.close();
    }
    tailer = null;
    pending.clear();
  }

  List<Long> numbers() {
    return committed.stream()
        .filter(event -> event.body() instanceof DecodeBatch)
        .map(event -> ((DecodeBatch) event.body()).usedTokens())
        .toList();
  }

  Set<String> servers() {
    return committed.stream().map(event -> event.source().server()).collect(Collectors.toSet());
  }

  void assertEachLineOnceInOrder() throws IOException {
    settle();
    assertEquals(runs(LongStream.range(0, written).boxed().toList()), runs(numbers()));
  }

  /** Such as "0-99 150-349". */
  static String runs(List<Long> numbers) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < numbers.size(); i++) {
      if (i == 0 || numbers.get(i) != numbers.get(i - 1) + 1) {
        text.append(' ').append(numbers.get(i)).append('-');
      }
      if (i == numbers.size() - 1 || numbers.get(i + 1) != numbers.get(i) + 1) {
        text.append(numbers.get(i));
      }
    }
    return text.toString().strip();
  }

  double skipped() {
    return meters.find("tokentail.ingest.skipped").counters().stream()
        .mapToDouble(Counter::count)
        .sum();
  }

  @Override
  public void close() {
    stop();
  }
}
