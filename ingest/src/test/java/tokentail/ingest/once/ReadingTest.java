package tokentail.ingest.once;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tokentail.ingest.once.Packer.lines;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipEncodingHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.events.DecodeBatch;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.events.PathStatus.Problem;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.Tailer;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.PathGlob;

class ReadingTest {
  @TempDir Path folder;
  private final List<Observation> events = new ArrayList<>();
  private final List<OneOffReader> readings = new ArrayList<>();

  @AfterEach
  void close() {
    readings.forEach(OneOffReader::close);
  }

  private static ReadSettings settingsOf(ReadSettings.Mode mode) {
    return new ReadSettings("host", mode, null, null, Duration.ZERO);
  }

  private TailSettings settings(String... paths) {
    List<PathGlob> patterns =
        Arrays.stream(paths).map(path -> new PathGlob(folder + "/" + path)).toList();
    return new TailSettings(
        List.of(FileSpec.of(patterns, List.of(), ZoneOffset.UTC)), List.of(), 100, 0);
  }

  private OneOffReader read(List<String> pipes, String... paths) {
    OneOffReader reading =
        new OneOffReader(
            settingsOf(ReadSettings.Mode.PARSE), settings(paths), pipes, ZoneOffset.UTC);
    readings.add(reading);
    events.clear();
    reading.numberLines();
    List<Double> shares = new ArrayList<>(List.of(0.0));
    reading.read(events::add, () -> {}, shares::add);
    assertEquals(shares.stream().sorted().toList(), shares);
    assertEquals(1.0, shares.get(shares.size() - 1));
    return reading;
  }

  private OneOffReader read(String... paths) {
    return read(List.of(), paths);
  }

  private OneOffReader pipe(byte[] bytes) {
    InputStream stdin = System.in;
    System.setIn(new ByteArrayInputStream(bytes));
    try {
      return read(List.of("-"));
    } finally {
      System.setIn(stdin);
    }
  }

  private void write(String name, byte[] bytes) throws IOException {
    Files.write(folder.resolve(name), bytes);
  }

  /** Each server's events in order, with their places below the folder {@code night}. */
  private Map<String, List<String>> byServer() {
    return events.stream()
        .collect(
            Collectors.groupingBy(
                event -> event.source().server(),
                TreeMap::new,
                Collectors.mapping(
                    event ->
                        event.source().file().replaceFirst(".*/night/", "")
                            + event.offset()
                            + event.body(),
                    Collectors.toList())));
  }

  private static Map<String, Problem> problems(OneOffReader reading) {
    return reading.files().stream()
        .filter(file -> file.problem() != null)
        .collect(
            Collectors.toMap(
                file -> Path.of(file.path()).getFileName().toString(),
                file -> requireNonNull(file.problem())));
  }

  @ParameterizedTest
  @ValueSource(strings = {"tar", "tar.gz", "tar.xz", "tar.bzip2", "tar.zstd", "zip", "zip.gz"})
  void anArchiveGivesWhatItsFolderGives(String format) throws IOException {
    Packer night =
        new Packer()
            .add("night/a.log", lines(30, 10))
            .add("night/gpu1/server.log", lines(100, 3))
            .add("night/a.log.2.gz", lines(10, 10))
            .add("night/a.log.1.gz", lines(20, 10))
            .add("night/a.log.1", lines(20, 10))
            .add("night/gpu2/server.log", lines(200, 3))
            .add("night/pods/ns_chat-0_1f2e/sglang/10.log", lines(310, 2))
            .add("night/pods/ns_chat-0_1f2e/sglang/9.log", lines(300, 2))
            .add("night/job.out", lines(400, 1))
            .add("night/job.err", lines(500, 1))
            .add("night/.git/b.log", lines(600, 1))
            .add("night/._a.log", lines(700, 1))
            .add("__MACOSX/night/c.log", lines(800, 1));
    night.unpack(folder);
    read("night");
    Map<String, List<String>> expected = byServer();
    assertEquals(
        Set.of("a", "gpu1/server", "gpu2/server", "ns/chat-0/sglang", "job.out", "job.err"),
        expected.keySet());

    write("packed", night.pack(format));
    OneOffReader reading = read("pack*");
    assertEquals(expected, byServer());
    assertEquals(Map.of(), problems(reading));
    assertFalse(reading.isIncomplete());
    assertEquals(events.size(), reading.events());
    assertTrue(
        reading
            .files()
            .contains(
                new PathStatus(folder.toRealPath() + "/packed/night/a.log", 1, 10, 10, null)));

    pipe(night.pack(format));
    assertEquals(expected, byServer());
  }

  @Test
  void aStreamWithAHugeWindowIsNotCalledDamaged() throws IOException {
    // A zstd frame that asks for 1 GiB, and holds one raw byte.
    byte[] frame = {0x28, (byte) 0xb5, 0x2f, (byte) 0xfd, 0, (byte) 0xa0, 9, 0, 0, 'x'};
    Path stream = Files.write(folder.resolve("stream"), frame);

    assertEquals(Problem.UNREADABLE, read(List.of(stream.toString())).files().get(0).problem());
  }

  @Test
  void namesakesInOtherArchivesOrOnDiskStayApart() throws IOException {
    write(
        "one.tar.gz",
        new Packer().add("a.log", lines(0, 1)).add("b.log", lines(1, 1)).pack("tar.gz"));
    write("two.zip", new Packer().add("a.log", lines(2, 1)).add("c.log", lines(3, 1)).pack("zip"));
    write("c.log", lines(4, 1).getBytes(UTF_8));
    read("");
    assertEquals(Set.of("one/a", "b", "two/a", "two/c", "c"), byServer().keySet());
  }

  @Test
  void membersGetTheLabelsOfTheArchivesPath() throws IOException {
    write("gpu7.zip", new Packer().add("a.log", lines(0, 1)).pack("zip"));
    read("{node}.zip");
    assertEquals(Map.of("node", "gpu7"), events.get(0).source().labels());
  }

  @Test
  void oddNamesStayText() throws IOException {
    Packer odd =
        new Packer()
            .add("../../x.log", lines(0, 1))
            .add(folder + "/y.log", lines(1, 1))
            .add("a\033[2J\n.log", lines(2, 1));
    Files.createDirectories(folder.resolve("p/q"));
    write("p/q/odd.tar", odd.pack("tar"));
    read("p/q/odd.tar");
    assertEquals(3, byServer().size());
    assertTrue(byServer().keySet().containsAll(Set.of("../../x", "a\\x1b[2J\\x0a")));
    assertFalse(Files.exists(folder.resolve("x.log")) || Files.exists(folder.resolve("y.log")));

    String zip =
        new String(
            new Packer().add("name1.log", lines(0, 1)).add("name2.log", lines(1, 1)).pack("zip"),
            ISO_8859_1);
    write(
        "latin.zip",
        zip.replace("name1", "name\351").replace("name2", "name\350").getBytes(ISO_8859_1));
    read("latin.zip");
    assertEquals(2, byServer().size());
  }

  @ParameterizedTest
  @ValueSource(strings = {"tar", "tar.gz", "zip"})
  void aCutArchiveIsReadAsFarAsItGoes(String format) throws IOException {
    byte[] whole =
        new Packer().add("a.log", lines(0, 10)).add("b.log", lines(10, 20_000)).pack(format);
    write("cut", Arrays.copyOf(whole, whole.length / 2));
    OneOffReader reading = read("cut");
    assertEquals(Map.of("cut", Problem.DAMAGED, "b.log", Problem.DAMAGED), problems(reading));
    assertEquals(10, requireNonNull(byServer().get("a")).size());
    assertTrue(events.size() > 5_000 && reading.isIncomplete());
  }

  @Test
  void aTarThatIsCutBetweenMembersIsDamaged() throws IOException {
    write(
        "cut",
        Arrays.copyOf(new Packer().add("a.log", lines(0, 1)).add("b.log", "x").pack("tar"), 1024));
    assertEquals(Map.of("cut", Problem.DAMAGED), problems(read("cut")));
    assertEquals(1, events.size());
  }

  @Test
  void problemsAreToldApartOnDiskAndInArchives() throws IOException {
    byte[] noise = new byte[5000];
    new Random(1).nextBytes(noise);
    Packer files =
        new Packer()
            .add("in/empty.log", "")
            .add("in/notes.txt", "one\ntwo\n")
            .add("in/core", noise)
            .add("in/a.log", lines(0, 1));
    Map<String, Problem> expected =
        new HashMap<>(
            Map.of(
                "empty.log",
                Problem.EMPTY,
                "notes.txt",
                Problem.UNKNOWN_FORMAT,
                "core",
                Problem.NOT_A_LOG));
    files.unpack(folder);
    assertEquals(expected, problems(read("in")));

    write(
        "all.tar",
        files
            .add("in/inner.tgz", new Packer().add("b.log", lines(0, 1)).pack("tar.gz"))
            .pack("tar"));
    write("none.zip", new Packer().pack("zip"));
    Files.createDirectory(folder.resolve("bare"));
    expected.putAll(
        Map.of(
            "inner.tgz",
            Problem.NESTED_ARCHIVE,
            "typo",
            Problem.NO_SUCH_PATH,
            "bare",
            Problem.NO_FILES,
            "none.zip",
            Problem.NO_FILES));
    assertEquals(expected, problems(read("all.tar", "typo", "bare", "none.zip")));
    assertEquals(1, events.size());
  }

  /** A zip file of two members, whose first entry in the index is changed. */
  private static byte[] zipWith(int field, int value) throws IOException {
    byte[] zip = new Packer().add("a.log", lines(0, 1)).add("b.log", lines(1, 1)).pack("zip");
    int entry = new String(zip, ISO_8859_1).indexOf("PK\1\2");
    ByteBuffer.wrap(zip).order(ByteOrder.LITTLE_ENDIAN).putShort(entry + field, (short) value);
    return zip;
  }

  @Test
  void anEncryptedOrChangedZipMemberCostsNothingElse() throws IOException {
    write("secret.zip", zipWith(8, 1));
    OneOffReader reading = read("secret.zip");
    assertEquals(Map.of("a.log", Problem.UNREADABLE), problems(reading));
    assertTrue(reading.isIncomplete());
    assertEquals(Set.of("b"), byServer().keySet());

    write("checksum.zip", zipWith(16, 0));
    assertEquals(Map.of("a.log", Problem.DAMAGED), problems(read("checksum.zip")));
  }

  @Test
  void whatExpandsTooFarIsRefusedAndTheRestIsRead() throws IOException {
    TarArchiveEntry huge = new TarArchiveEntry("huge.log");
    huge.setSize(9L << 30);
    byte[] header = new byte[512];
    huge.writeEntryHeader(header, ZipEncodingHelper.getZipEncoding(UTF_8), true);
    write("huge.tar", header);
    header[156] = 'S';
    header[483] = (byte) 0x80;
    System.arraycopy("ustar  \0".getBytes(UTF_8), 0, header, 257, 8);
    write("sparse.tar", header);
    Packer many = new Packer();
    IntStream.rangeClosed(0, Allowance.MOST_MEMBERS).forEach(i -> many.add("m" + i, new byte[0]));
    write("many.zip", many.pack("zip"));
    write("good.tar", new Packer().add("a.log", lines(0, 1)).pack("tar"));
    assertEquals(
        Map.of(
            "huge.tar",
            Problem.TOO_LARGE,
            "sparse.tar",
            Problem.TOO_LARGE,
            "many.zip",
            Problem.TOO_LARGE),
        problems(read("")));
    assertEquals(1, events.size());
  }

  @Test
  void numbersTheLinesOfFilesMembersAndPipes() throws IOException {
    String text = "\ufeff" + lines(1, 20_000).replace("\n", "\r\n");
    Packer logs = new Packer().add("in/a.log", text).add("in/b.log.gz", text);
    logs.unpack(folder);
    write("in/c.zip", logs.pack("zip"));
    assertLinesAreNumbered(read("in"), 80_000);
    assertLinesAreNumbered(pipe(text.getBytes(UTF_8)), 20_000);
    assertNull(readings.get(0).lineAt(folder + "/none", 0));
  }

  private void assertLinesAreNumbered(OneOffReader reading, int count) {
    assertEquals(count, events.size());
    for (int i = 0; i < count; i += 7) {
      Observation event = events.get(i);
      assertEquals(
          ((DecodeBatch) event.body()).usedTokens(),
          reading.lineAt(event.source().file(), event.offset()));
    }
  }

  @Test
  void anAgentPassesArchivesOver() throws IOException {
    Packer logs = new Packer().add("a.log", lines(0, 5));
    write("a.tar.gz", logs.pack("tar.gz"));
    write("b.zip", logs.pack("zip"));
    write("c.log", lines(9, 1).getBytes(UTF_8));
    TailSettings settings = settings("");
    MeterRegistry meters = new SimpleMeterRegistry();
    MockClock clock = new MockClock();
    clock.add(Duration.ofMillis(System.currentTimeMillis()));
    try (Tailer tailer =
        new Tailer(
            settings,
            List.of(),
            Set.of(),
            events::add,
            SourceContext.of(settingsOf(ReadSettings.Mode.FOLLOW), meters, clock))) {
      for (int i = 0; i < 30; i++) {
        clock.addSeconds(1);
        tailer.watch();
        tailer.read(() -> true);
      }
      assertTrue(tailer.hasCaughtUp());
    }
    assertEquals(Set.of("c"), byServer().keySet());
    assertEquals(2, meters.counter("tokentail.ingest.skipped", "reason", "archive").count());
  }
}
