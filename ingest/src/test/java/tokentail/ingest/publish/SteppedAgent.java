package tokentail.ingest.publish;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.source.SourceReader;
import tokentail.ingest.tail.FileSource;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.PathGlob;

/** Real files and a committer on mock clients, driven by hand on the test's thread. */
public final class SteppedAgent implements AutoCloseable {
  final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  final Committer committer;
  final Set<String> taken;
  private final MockKafka kafka;
  private final SourceReader reader;
  private final Batch batch = new Batch();

  SteppedAgent(MockKafka kafka, Path folder, Role role) throws InterruptedException {
    this.kafka = kafka;
    if (kafka.clock.wallTime() < System.currentTimeMillis()) {
      kafka.clock.add(Duration.ofMillis(System.currentTimeMillis() - kafka.clock.wallTime()));
    }
    var source = files(folder, role == Role.FOLLOW, meters, kafka.clock);
    committer = new Committer(kafka, MockKafka.TOPICS, "host", role, meters, kafka.time);
    Committer.Start start = committer.start(source);
    taken = start.taken();
    reader = source.open(start.positions(), taken, batch::add);
  }

  public static FileSource files(Path folder, boolean follows, MeterRegistry meters, Clock clock) {
    var paths = List.of(new PathGlob(folder.toString()));
    var reading =
        new ReadSettings(
            "host",
            follows ? ReadSettings.Mode.FOLLOW : ReadSettings.Mode.ONCE,
            null,
            null,
            Duration.ofDays(1));
    return new FileSource(
        new TailSettings(
            List.of(FileSpec.of(paths, List.of(), ZoneOffset.UTC)), List.of(), 100, 1 << 20),
        SourceContext.of(reading, meters, clock));
  }

  /** Appends lines that hold the numbers from {@code from} up to {@code to}. */
  public static void append(Path log, int from, int to) throws IOException {
    StringBuilder text = new StringBuilder();
    for (int n = from; n < to; n++) {
      text.append("[2026-03-02 10:00:00 TP0] Decode batch. #running-req: 3, #token: ")
          .append(n)
          .append(", token usage: 0.11, gen throughput (token/s): 4785.28, #queue-req: 0\n");
    }
    Files.writeString(log, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  /** The numbers of a server's committed lines, in the topic's order. */
  public static List<Integer> numbers(MockKafka kafka, String server) {
    return kafka.events("decode_batch").stream()
        .filter(event -> event.get("server").asText().equals(server))
        .map(event -> event.get("used_tokens").asInt())
        .toList();
  }

  /** Lets a second pass, reads all there is, and commits it with a heartbeat. */
  void turn() throws InterruptedException {
    kafka.clock.add(Duration.ofSeconds(1));
    do {
      reader.watch();
    } while (reader.read(() -> true));
    committer.commit(
        new Committer.Commit(batch, reader.takeAdvance(), reader.status(), true, false));
    batch.clear();
  }

  double meter(String name) {
    return meters.get("tokentail.ingest." + name).meter().measure().iterator().next().getValue();
  }

  @Override
  public void close() {
    reader.close();
    committer.close();
  }
}
