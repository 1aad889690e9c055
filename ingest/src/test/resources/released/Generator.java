package tokentail.ingest.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.*;
import java.nio.file.*;
import java.nio.file.attribute.FileTime;
import java.time.*;
import java.util.*;
import java.util.zip.GZIPOutputStream;
import tokentail.events.*;
import tokentail.ingest.parse.*;
import tokentail.ingest.tail.*;

/** Has a release write the fixtures. It is in this package to reach {@link StoredJson}. */
class Generator {
  static final ObjectMapper JSON = new ObjectMapper();
  static final long NOW = Instant.parse("2026-03-20T12:00:00Z").toEpochMilli();
  static final ReadTime TIME = new ReadTime(NOW, NOW, true);
  static final Path LOGS = Path.of("/tmp/tokentail-fixture");
  static final MockClock CLOCK = new MockClock();
  static final String DECODE =
      "[2026-03-19 02:16:10] Decode batch. #running-req: 3, #token: 5, #queue-req: 0\n";
  static Path samples;
  static Path out;

  public static void main(String[] args) throws IOException {
    samples = Path.of(args[0]);
    out = Files.createDirectory(Path.of(args[1]));
    for (String name : samples.toFile().list((folder, file) -> !file.matches("\\..*|.*expected.*"))) {
      checkpoints(name, Files.readAllBytes(samples.resolve(name)));
    }
    // States and values that no sample reaches.
    String fragment = "2026-03-19T02:16:10Z stdout ";
    Map<String, String> others = Map.of(
        "too-deep.log.gz", "{\"a\":" + "[".repeat(201) + "\n {\"ttft_s\": 1}\n" + DECODE,
        "many-fragments.log.gz",
        (fragment + "P x\n").repeat(4098) + fragment + "F " + DECODE + fragment + "F " + DECODE,
        "long-document.json.gz",
        "{\"model_id\":\"m\",\"num_prompts\":5002,\"completed\":5002,\"ttfts\":[" + "1,".repeat(5000) + "2,3]}\n",
        "odd-values.jsonl",
        """
        {"ttft_s":1e-7,"total_s":12345678.5,"output_len":3,"tag":"é \\"\\\\\\t\\u001f\\u007f\\u009b😀 x","ts":1773886570.02}
        {"ttft_s":0.000001,"prefill_tps":1e9,"cached_tokens":0,"workload":"w","concurrency":2,"finish":"stop","id":7}
        {"pp_tps":0.1234567,"tg_tps":2e23,"bias":-1.5,"zero":-0.0,"né":3,"model":"m","label":"l","ts":1773886570}
        """);
    for (var other : others.entrySet()) {
      checkpoints(other.getKey(), other.getValue().getBytes(UTF_8));
    }
    positions();
  }

  static class Parsing implements ParserSink {
    final List<Observation> events = new ArrayList<>();
    final LogParser parser =
        new LogParser(new ParserSettings("host", "server", false, Map.of(), null, ZoneOffset.UTC, 1), this, null);

    Parsing() { parser.open(1, "/log", 0); }
    public void event(Observation event) { events.add(event); }
    public void lines(long read, long recognised) {}
    public void skipped(Skip reason, long offset) {}
    public void advice(String message) {}
  }

  /** Feeds a byte at a time, and keeps the first checkpoint of each shape, and a whole result file's. */
  static void checkpoints(String name, byte[] bytes) throws IOException {
    Parsing log = new Parsing();
    Map<String, ObjectNode> kept = new LinkedHashMap<>();
    for (int at = 0; at < bytes.length; ) {
      at += log.parser.feed(bytes, at, at + 1, TIME);
      if (name.equals("sglang-batches.log") && at < bytes.length && bytes[at] == '\n') {
        log.parser.still(TIME); // The line is read before its end comes.
      }
      Checkpoint checkpoint = log.parser.checkpoint();
      String shape = checkpoint.state().toString().replaceAll("-?\\d[\\d.,E-]*", "");
      if (!shape.equals("{\"file\":}") || !checkpoint.held().isEmpty() || at == bytes.length / 2) {
        kept.computeIfAbsent(shape + checkpoint.held().isEmpty(), key -> row(log));
      }
    }
    log.parser.endOfInput(TIME);
    if (name.startsWith("long")) { // Only the one between two batches, to keep the files small.
      kept.values().removeIf(row -> !row.get("state").has("given"));
    } else if (log.parser.holdsResults()) {
      kept.put("end", row(log));
    }
    int first = kept.values().iterator().next().get("events_before").asInt();
    kept.values().forEach(row -> row.put("events_before", row.get("events_before").asInt() - first));
    Path folder = Files.createDirectories(out.resolve("parser"));
    Files.write(folder.resolve(name), name.endsWith(".gz") ? gzip(bytes) : bytes);
    Files.write(folder.resolve(name + ".checkpoints"), kept.values().stream().map(Object::toString).toList());
    write(folder.resolve(name + ".events"), log.events.subList(first, log.events.size()));
  }

  static ObjectNode row(Parsing log) {
    return JSON.<ObjectNode>valueToTree(log.parser.checkpoint()).put("events_before", log.events.size());
  }

  static void positions() throws IOException {
    Files.createDirectory(LOGS);
    CLOCK.add(Duration.ofMillis(NOW));
    String vllm = Files.readString(samples.resolve("vllm.log"));
    String cri = Files.readString(samples.resolve("cri.log"));
    int held = cri.indexOf('\n', cri.indexOf(" P ")) + 1;
    List<String> batches = Files.readAllLines(samples.resolve("sglang-batches.log"));
    List<String> runs = Files.readAllLines(samples.resolve("serving-bench.jsonl"));
    String level = "{\"n\": %d, \"wall_s\": 2.5, \"per\": [{\"ttft_s\": 0.%<d, \"total_s\": 2, \"tokens\": 9}]}";
    Map<String, Position> stored = new TreeMap<>();
    try (Tailer tailer = tailer(stored, new ArrayList<>())) {
      put("mid-file.log", vllm.substring(0, vllm.length() / 2));
      put("fragments.log", cri.substring(0, held));
      put("sweep.json", "{\"concurrency\": [" + level.formatted(1) + "]}");
      put("runs.json", "[" + runs.get(0) + "," + runs.get(1) + "]");
      for (int i = 0; i < 9; i++) {
        put("rotated.log", batches.get(i) + "\n");
        run(tailer, stored, 5);
        rotate("rotated.log", "rotated.log-2026031" + i + (i == 0 ? ".gz" : ""));
      }
      put("rotated.log", batches.get(9) + "\n");
      put("runs.json", "[\n" + runs.get(0) + ",\n"); // Caught in the middle of a rewrite.
      run(tailer, stored, 10);
    }
    // What happens while no agent runs.
    put("mid-file.log", vllm);
    rotate("fragments.log", "fragments.log.1");
    put("fragments.log", cri.substring(held));
    put("sweep.json", "{\"concurrency\": [" + level.formatted(1) + ", " + level.formatted(2) + "]}");
    put("runs.json", "[\n" + String.join(",\n", runs) + "]");
    put("rotated.log", String.join("\n", batches.subList(9, batches.size())) + "\n");
    rotate("rotated.log", "rotated.log-20260319.gz");
    put("rotated.log", DECODE);

    Path files = Files.createDirectories(out.resolve("positions/files"));
    List<String> records = new ArrayList<>();
    for (Position position : stored.values()) { // As PositionStore.records parts them.
      Optional<Position.Rotated> rotated = position.rotated();
      records.add("log\t" + position.path() + "\t" + stored(rotated.map(position::without).orElse(position)));
      rotated.ifPresent(part -> records.add("rotated\t" + position.path() + "\t" + stored(part)));
    }
    Files.write(files.resolveSibling("records.tsv"), records);
    List<Observation> events = new ArrayList<>();
    try (Tailer tailer = tailer(stored, events)) {
      run(tailer, stored, 75);
    }
    write(files.resolveSibling("events.jsonl"), events);
    List<String> times = new ArrayList<>();
    for (String name : new TreeSet<>(List.of(LOGS.toFile().list()))) {
      times.add(name + "\t" + Files.getLastModifiedTime(LOGS.resolve(name)));
      Files.move(LOGS.resolve(name), files.resolve(name));
    }
    Files.write(files.resolveSibling("modified.tsv"), times);
    Files.delete(LOGS);
  }

  static String stored(Object value) {
    return new String(StoredJson.write(value), UTF_8);
  }

  static Tailer tailer(Map<String, Position> stored, List<Observation> events) {
    List<PathPattern> paths = List.of(new PathPattern(LOGS + "/*.log"), new PathPattern(LOGS + "/*.json"));
    TailSettings settings =
        new TailSettings("host", List.of(SourceSpec.of(paths, List.of(), ZoneOffset.UTC)),
            TailSettings.Mode.FOLLOW, null, null, 100, 1 << 30, Duration.ofDays(7));
    TailReport report = new TailReport(new SimpleMeterRegistry(), settings);
    return new Tailer(settings, List.copyOf(stored.values()), Set.of(), events::add, report, CLOCK);
  }

  static void run(Tailer tailer, Map<String, Position> stored, int ticks) {
    for (int i = 0; i < ticks; i++) {
      CLOCK.add(Duration.ofMillis(400));
      tailer.watch();
      tailer.read(() -> true);
      tailer.takePositions().forEach((path, position) -> stored.put(path, position.orElseThrow()));
    }
  }

  static void put(String name, String text) throws IOException {
    CLOCK.add(Duration.ofMillis(1));
    Files.setLastModifiedTime(Files.writeString(LOGS.resolve(name), text), FileTime.fromMillis(CLOCK.wallTime()));
  }

  static void rotate(String from, String to) throws IOException {
    Path old = LOGS.resolve(from);
    if (to.endsWith(".gz")) {
      Path archive = Files.write(LOGS.resolve(to), gzip(Files.readAllBytes(old)));
      Files.setLastModifiedTime(archive, Files.getLastModifiedTime(old));
      Files.delete(old);
    } else {
      Files.move(old, LOGS.resolve(to));
    }
  }

  static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(packed)) {
      gzip.write(bytes);
    }
    return packed.toByteArray();
  }

  static void write(Path file, List<Observation> events) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Observation event : events) {
      ObjectNode json = (ObjectNode) JSON.readTree(new EventWriter().toBytes(event));
      lines.add(json.remove(List.of("v", "observed_at", "host")).toString());
    }
    Files.write(file, lines);
  }
}
