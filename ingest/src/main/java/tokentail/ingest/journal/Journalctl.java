package tokentail.ingest.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Failure;
import tokentail.events.PathStatus.Problem;

/** One run of journalctl, to the journal's end. Threads read its output into a bounded queue. */
final class Journalctl implements AutoCloseable {
  private static final int QUEUE_BYTES = 2 << 20;
  private static final int MOST_ERROR_BYTES = 2_000;

  /** What went wrong, and what to do about it. */
  record Trouble(Problem problem, String message) {}

  /** How a run ended. With no trouble, it has given all that the journal holds. */
  record Ending(@Nullable Trouble trouble) {
    static Ending failed(Problem problem, String message) {
      return new Ending(new Trouble(problem, message));
    }
  }

  private final BlockingQueue<Optional<Entry>> queue = new LinkedBlockingQueue<>();
  private final Semaphore room = new Semaphore(QUEUE_BYTES);
  private final Future<?> reading;
  private volatile @Nullable Ending ending;
  private volatile List<String> machines = List.of();
  private @Nullable Process process;
  private boolean closed;
  private boolean drained;
  private boolean gaveEntries;

  /** Reads the entries of the spec's units that these arguments select. */
  Journalctl(JournalSpec spec, List<String> selection, ExecutorService threads) {
    this(threads, self -> self.read(spec, selection, threads));
  }

  /** Gives no entries, but finds the journal's {@link #machines}. */
  static Journalctl listingMachines(JournalSpec spec, ExecutorService threads) {
    return new Journalctl(threads, self -> self.list(spec, threads));
  }

  private interface Work {
    Ending run(Journalctl self) throws InterruptedException;
  }

  private Journalctl(ExecutorService threads, Work work) {
    reading =
        threads.submit(
            () -> {
              try {
                ending = work.run(this);
              } finally {
                stop();
                queue.add(Optional.empty());
              }
              return null;
            });
  }

  /** With JSON output journalctl does not say why it has nothing, so it is then asked without. */
  private Ending read(JournalSpec spec, List<String> start, ExecutorService threads)
      throws InterruptedException {
    List<String> command = command(spec, spec.unitArguments());
    List<String> json = List.of("--all", "--output=json", "--output-fields=" + Entry.FIELDS);
    Ending end =
        run(
            Stream.of(command, json, start).flatMap(List::stream).toList(),
            output -> enqueue(output, spec.user()),
            threads);
    if (gaveEntries || end.trouble() != null) {
      return end;
    }
    return run(
        Stream.concat(command.stream(), Stream.of("--lines=0")).toList(),
        output -> output.transferTo(OutputStream.nullOutputStream()),
        threads);
  }

  private Ending list(JournalSpec spec, ExecutorService threads) throws InterruptedException {
    Ending end =
        run(
            command(spec, List.of("--field=_HOSTNAME")),
            output ->
                machines =
                    new String(output.readAllBytes(), UTF_8)
                        .lines()
                        .filter(name -> !name.isEmpty())
                        .toList(),
            threads);
    // Only a run for entries says why there are none.
    return end.trouble() != null || !machines.isEmpty()
        ? end
        : run(
            command(spec, List.of("--lines=0")),
            output -> output.transferTo(OutputStream.nullOutputStream()),
            threads);
  }

  private static List<String> command(JournalSpec spec, List<String> arguments) {
    return Stream.of(List.of("journalctl", "--no-pager"), spec.placeArguments(), arguments)
        .flatMap(List::stream)
        .toList();
  }

  List<String> machines() {
    return machines;
  }

  private void enqueue(InputStream output, boolean user) throws IOException, InterruptedException {
    EntryStream entries = new EntryStream(output, user);
    for (Entry entry; (entry = entries.next()) != null; ) {
      room.acquire(weight(entry));
      queue.add(Optional.of(entry));
      gaveEntries = true;
    }
  }

  private interface OutputReader {
    void read(InputStream output) throws IOException, InterruptedException;
  }

  private Ending run(List<String> command, OutputReader reader, ExecutorService threads)
      throws InterruptedException {
    Process started;
    try {
      started = start(command);
    } catch (IOException e) {
      return Ending.failed(
          Problem.UNREADABLE,
          "journalctl cannot be run ("
              + Failure.reason(e.getCause() instanceof IOException cause ? cause : e)
              + "): install systemd's journalctl, and put it on the PATH");
    }
    Future<String> errors = threads.submit(() -> firstOf(started.getErrorStream()));
    try (InputStream output = started.getInputStream()) {
      reader.read(output);
      return judge(started.waitFor(), errors.get());
    } catch (IOException | ExecutionException e) {
      return Ending.failed(Problem.UNREADABLE, "journalctl failed: " + e.getMessage());
    }
  }

  private synchronized Process start(List<String> command)
      throws IOException, InterruptedException {
    if (closed) {
      throw new InterruptedException();
    }
    ProcessBuilder builder = new ProcessBuilder(command);
    // Its messages are matched below, and its output must have no colours.
    builder
        .environment()
        .putAll(
            Map.of(
                "LC_ALL",
                "C",
                "SYSTEMD_COLORS",
                "0",
                "SYSTEMD_LOG_LEVEL",
                "info",
                "SYSTEMD_LOG_TARGET",
                "console"));
    process = builder.start();
    process.getOutputStream().close();
    return process;
  }

  private static String firstOf(InputStream errors) throws IOException {
    try (errors) {
      String first = new String(errors.readNBytes(MOST_ERROR_BYTES), UTF_8);
      errors.transferTo(OutputStream.nullOutputStream());
      return first.strip().replaceAll("\\s+", " ");
    }
  }

  private static Ending judge(int status, String errors) {
    Trouble trouble = null;
    if (Stream.of("insufficient permissions", "not seeing messages", "Permission denied")
        .anyMatch(errors::contains)) {
      trouble =
          new Trouble(
              Problem.UNREADABLE,
              "this user may not read the whole journal: add it to the group systemd-journal, as with SupplementaryGroups=systemd-journal in the agent's unit");
    } else if (status != 0) {
      trouble =
          new Trouble(
              errors.contains("No such file") ? Problem.NO_SUCH_PATH : Problem.UNREADABLE,
              "journalctl ended with status " + status + (errors.isEmpty() ? "" : ": " + errors));
    } else if (errors.contains("No journal files were found")) {
      trouble =
          new Trouble(
              Problem.NO_FILES,
              "journalctl found no journal files: check the directory, or in a container mount the host's and name it as directory");
    }
    return new Ending(trouble);
  }

  private static int weight(Entry entry) {
    return Math.min(QUEUE_BYTES, entry.bytes() + 1024);
  }

  /** The next entry, or null if none comes within the time. */
  @Nullable Entry poll(long millis) {
    try {
      Optional<Entry> next = queue.poll(millis, TimeUnit.MILLISECONDS);
      if (next == null) {
        return null;
      }
      drained = next.isEmpty();
      next.ifPresent(entry -> room.release(weight(entry)));
      return next.orElse(null);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return null;
    }
  }

  /** Null until the last entry has been taken. */
  @Nullable Ending ending() {
    if (!drained) {
      return null;
    }
    return Objects.requireNonNullElseGet(
        ending, () -> Ending.failed(Problem.UNREADABLE, "journalctl's output could not be read"));
  }

  long waitingBytes() {
    return (long) QUEUE_BYTES - room.availablePermits();
  }

  private synchronized void stop() {
    closed = true;
    if (process != null) {
      process.destroyForcibly();
    }
  }

  @Override
  public void close() {
    stop();
    reading.cancel(true);
  }
}
