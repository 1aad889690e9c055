package tokentail.ingest.once;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.events.PathStatus.Problem;
import tokentail.ingest.compress.ArchiveFormat;
import tokentail.ingest.compress.Compression;
import tokentail.ingest.source.Findings;
import tokentail.ingest.source.ReadSettings;
import tokentail.ingest.source.Reporter;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.tail.StreamReader;
import tokentail.ingest.tail.TailSettings;
import tokentail.ingest.tail.Tailer;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.Found;
import tokentail.ingest.tail.find.PathGlob;
import tokentail.ingest.tail.read.NotALog;

/** Reads files, folders, pipes and archives once, to their ends, with no Kafka and no positions. */
public final class OneOffReader implements AutoCloseable {
  private static final String STDIN = "-";

  /** About this share of an archive's time goes into listing it. */
  private static final double LISTING = 0.2;

  /** Adding up what is unread visits every log, so it is done only this often. */
  private static final long MEASURE_NANOS = 50_000_000;

  private final TailSettings settings;
  private final List<String> pipes;
  private final ZoneId zone;
  private final SourceContext context;
  private final Reporter report;
  private final List<PathStatus> files = new ArrayList<>();
  private final List<Archive> archives = new ArrayList<>();
  private final Set<String> servers = new HashSet<>();
  private final LineNumbers lines = new LineNumbers();
  private boolean numbersLines;
  private long measuredAtNanos = System.nanoTime();

  /** {@code -} and the named pipes among {@code pipes} are read as streams. */
  public OneOffReader(
      ReadSettings reading, TailSettings settings, List<String> pipes, ZoneId zone) {
    this.settings = settings;
    this.pipes = List.copyOf(pipes);
    this.zone = zone;
    context = SourceContext.of(reading, new SimpleMeterRegistry(), Clock.SYSTEM);
    report = context.report();
    report.opensArchives();
  }

  /** Whether a path that the user gave belongs among the pipes. */
  public static boolean isPipe(String name) {
    Path path = Path.of(name);
    return name.equals(STDIN)
        || (Files.isReadable(path) && !Files.isRegularFile(path) && !Files.isDirectory(path));
  }

  /** Before {@link #read}: logs no line for each file, only warnings of what is lost. */
  public void quiet() {
    report.quiet();
  }

  /** Before {@link #read}: makes {@link #lineAt} work for pipes and the members of archives too. */
  public void numberLines() {
    numbersLines = true;
  }

  /** Reads everything, in place of {@link #read}, and says in words what was made of each file. */
  public void explain(Consumer<String> text) {
    Map<String, Findings> findings = new LinkedHashMap<>();
    report.explainInto(findings);
    quiet();
    numberLines();
    read(event -> {}, () -> {}, share -> {});
    Map<String, PathStatus> statuses = new HashMap<>();
    for (PathStatus file : files) {
      statuses.put(file.path(), file);
      findings.putIfAbsent(file.path(), new Findings());
    }
    findings.forEach(
        (file, found) -> {
          PathStatus status = statuses.get(file);
          Problem problem = status == null ? null : status.problem();
          text.accept(new Explanation(file, found, problem, lines).text());
        });
  }

  /**
   * Reads plain files, then pipes, then archives. What the callbacks throw ends the reading.
   *
   * @param whenIdle runs before each read that may block
   * @param progress is told often which share of the bytes on disk has been read, from 0 to 1
   */
  public void read(Consumer<Observation> events, Runnable whenIdle, DoubleConsumer progress) {
    ReadProgress done = new ReadProgress(progress);
    readFiles(events, done);
    for (String pipe : pipes) {
      whenIdle.run();
      readPipe(
          pipe,
          events,
          () -> {
            whenIdle.run();
            done.tell(0);
          });
    }
    readArchives(events, done);
    progress.accept(1);
  }

  private void readFiles(Consumer<Observation> events, ReadProgress progress) {
    try (Tailer tailer = new Tailer(settings, List.of(), Set.of(), events, context)) {
      tailer.watch();
      long size = tailer.lagBytes();
      progress.expect(
          size
              + tailer.archives().keySet().stream()
                  .mapToLong(file -> file.toFile().length())
                  .sum());
      while (tailer.read(() -> tell(progress, tailer, size))) {
        tailer.watch();
      }
      progress.finish((double) size);
      Set<String> opened = new HashSet<>();
      tailer
          .archives()
          .forEach(
              (path, found) -> {
                archives.add(new Archive(path, found, null));
                opened.addAll(List.of(path.toString(), found.live().toString()));
              });
      tailer.fileStatuses().stream()
          .filter(file -> file.linesRead() > 0 || !opened.contains(file.path()))
          .map(OneOffReader::withBinaryTold)
          .forEach(files::add);
      servers.addAll(tailer.servers());
    }
  }

  /** The tailer looks for binary data only in large files, where it saves time. */
  private static PathStatus withBinaryTold(PathStatus file) {
    if (file.problem() != Problem.UNKNOWN_FORMAT) {
      return file;
    }
    try (InputStream input = Files.newInputStream(Path.of(file.path()));
        InputStream text = Compression.textOf(input)) {
      byte[] start = text.readNBytes(4096);
      return NotALog.isBinary(start, start.length)
          ? new PathStatus(file.path(), 1, file.linesRead(), 0, Problem.NOT_A_LOG)
          : file;
    } catch (IOException e) {
      return file;
    }
  }

  private boolean tell(ReadProgress progress, Tailer tailer, long size) {
    boolean due = System.nanoTime() - measuredAtNanos > MEASURE_NANOS;
    if (due) {
      measuredAtNanos = System.nanoTime();
    }
    progress.tell(due ? (double) (size - tailer.lagBytes()) : 0);
    return true;
  }

  private void readPipe(String pipe, Consumer<Observation> events, Runnable afterPiece) {
    Path path = Path.of(pipe.equals(STDIN) ? "/dev/stdin" : pipe).toAbsolutePath();
    String file = path.toString();
    try (BufferedInputStream input =
        new BufferedInputStream(pipe.equals(STDIN) ? System.in : new FileInputStream(pipe))) {
      if (ArchiveFormat.peek(input) == null) {
        servers.add(StreamReader.serverOf(path));
        files.add(StreamReader.read(input, file, context, zone, events, watcher(file, afterPiece)));
      } else {
        archives.add(copy(input, path));
      }
    } catch (Allowance.Exceeded e) {
      report.leftOut(ArchiveReader.tooLarge(path, false));
      files.add(new PathStatus(file, 1, 0, 0, Problem.TOO_LARGE));
    } catch (IOException e) {
      report.unreadable(path, e);
      files.add(new PathStatus(file, 1, 0, 0, Problem.UNREADABLE));
    }
  }

  /** An archive takes two passes, so one from a pipe is first stored as it comes. */
  private Archive copy(InputStream input, Path pipe) throws IOException {
    TempFile copy = new TempFile();
    try {
      copy.appendAll(new Allowance(Allowance.MOST_BYTES).meter(input));
    } catch (IOException e) {
      copy.close();
      throw e;
    }
    FileSpec search = FileSpec.of(List.of(), List.of(), zone);
    return new Archive(
        pipe, new Found(pipe, pipe, search, new PathGlob(pipe.toString()), null), copy);
  }

  private ObjIntConsumer<byte[]> watcher(String file, Runnable afterPiece) {
    ObjIntConsumer<byte[]> numbering = numbersLines ? lines.record(file) : (bytes, length) -> {};
    return (bytes, length) -> {
      numbering.accept(bytes, length);
      afterPiece.run();
    };
  }

  private void readArchives(Consumer<Observation> events, ReadProgress progress) {
    progress.expect(archives.stream().mapToLong(Archive::size).sum());
    ByteBuffer buffer = ByteBuffer.allocate(256 << 10);
    List<ArchiveReader> readers = new ArrayList<>();
    for (Archive archive : archives) {
      long size = archive.size();
      Listing listing = Listing.of(archive, () -> progress.tell(LISTING * size * archive.share()));
      archive.rest();
      progress.finish(LISTING * size);
      Runnable afterPiece = () -> progress.tell((1 - LISTING) * size * archive.share());
      readers.add(
          new ArchiveReader(
              archive,
              listing,
              new ArchiveReader.Context(
                  context, events, files::add, file -> watcher(file, afterPiece), buffer)));
    }
    Map<String, Long> claims =
        Stream.concat(servers.stream(), readers.stream().flatMap(ArchiveReader::servers))
            .collect(Collectors.groupingBy(name -> name, Collectors.counting()));
    Map<Path, String> archiveNames = MemberLogs.namesOf(archives);
    servers.addAll(claims.keySet());
    for (ArchiveReader reader : readers) {
      Archive archive = reader.archive;
      Map<String, String> renamed = new HashMap<>();
      reader.read(
          server ->
              archive.found.configuredName() != null || claims.getOrDefault(server, 0L) == 1
                  ? server
                  : renamed.computeIfAbsent(
                      server, name -> unused(archiveNames.get(archive.path) + "/" + name)));
      progress.finish((1 - LISTING) * archive.size());
      archive.close();
    }
  }

  private String unused(String wanted) {
    String name = wanted;
    for (int number = 2; !servers.add(name); number++) {
      name = wanted + "-" + number;
    }
    return name;
  }

  /**
   * What came of each log on disk, each pipe and each member of an archive; of each path that
   * matched nothing; and of each archive that could not be read whole.
   */
  public List<PathStatus> files() {
    return files.stream()
        .filter(file -> !wasReadUnderAnotherName(file))
        .map(OneOffReader::withSilenceTold)
        .toList();
  }

  /** A folder seems left out if a source of the config file has taken all its files. */
  private boolean wasReadUnderAnotherName(PathStatus folder) {
    return folder.problem() == Problem.LEFT_OUT
        && files.stream().anyMatch(file -> file.path().startsWith(folder.path() + "/"));
  }

  /**
   * A log that is followed may be of a server that is still loading. One that has been read to its
   * end has no more to give.
   */
  private static PathStatus withSilenceTold(PathStatus file) {
    return file.engine() == null || file.problem() != null
        ? file
        : new PathStatus(
            file.path(),
            file.files(),
            file.linesRead(),
            file.linesRecognised(),
            Problem.NO_STATISTICS,
            file.engine());
  }

  /**
   * After {@link #read}: the line, from 1, of an event's file and offset. Null if it is not known.
   */
  public @Nullable Long lineAt(String file, long offset) {
    return lines.lineAt(file, offset);
  }

  /** Whether something that was asked for could not be read, or not to its end. */
  public boolean isIncomplete() {
    return report.isIncomplete();
  }

  public long events() {
    return report.events();
  }

  /** Such as "111 events from 4 files". */
  public String total() {
    return report.total();
  }

  @Override
  public void close() {
    archives.forEach(Archive::close);
    lines.close();
  }
}
