package tokentail.ingest.journal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import tokentail.events.Behind;
import tokentail.events.PathStatus;
import tokentail.ingest.source.Advance;
import tokentail.ingest.source.ReadThroughTimes;
import tokentail.ingest.source.SourceReader;
import tokentail.ingest.source.SourceReader.Status;

/** Gives an agent's journals turns, and speaks for them all. */
final class JournalReader implements SourceReader {
  /** A journal that was last read to its end longer ago than this is named as behind. */
  private static final long BEHIND_MILLIS = 3_000;

  private final List<JournalLog> logs;
  private final JournalContext context;
  private int next;

  JournalReader(List<JournalLog> logs, JournalContext context) {
    this.logs = logs;
    this.context = context;
  }

  @Override
  public void watch() {
    // Only journalctl can tell whether there is more, and reading starts it.
  }

  @Override
  public boolean read(BooleanSupplier hasRoom) {
    boolean more = false;
    for (int turns = 0; turns < logs.size(); turns++) {
      if (!hasRoom.getAsBoolean()) {
        return true;
      }
      more |= logs.get(next).read(hasRoom);
      next = (next + 1) % logs.size();
    }
    return more;
  }

  @Override
  public boolean hasCaughtUp() {
    return logs.stream().allMatch(JournalLog::hasEnded);
  }

  @Override
  public Status status() {
    ReadThroughTimes times = new ReadThroughTimes(context.clock().wallTime(), BEHIND_MILLIS);
    logs.forEach(log -> times.add(log.throughMillis(), () -> selectors(log)));
    return new Status(
        times.earliestMillis(),
        logs.stream().mapToLong(JournalLog::waitingBytes).sum(),
        0,
        context.reporter().gaps(),
        times.behind(),
        PathStatus.bounded(logs.stream().map(JournalLog::status).toList()),
        Map.of());
  }

  /** The log's own name stands in for units that it has not met yet. */
  private static List<String> selectors(JournalLog log) {
    return Stream.concat(Stream.of(log.name()), log.unitNames())
        .map(name -> Behind.selector(Behind.FILE, name))
        .toList();
  }

  @Override
  public Advance takeAdvance() {
    Map<String, String> logOfUnit = new HashMap<>();
    logs.forEach(log -> log.unitNames().forEach(unit -> logOfUnit.put(unit, log.name())));
    return new Advance(
        logs.stream().flatMap(JournalLog::takeChanges).toList(),
        source -> logOfUnit.getOrDefault(source.file(), source.file()));
  }

  @Override
  public void close() {
    logs.forEach(JournalLog::close);
    context.threads().shutdownNow();
  }
}
