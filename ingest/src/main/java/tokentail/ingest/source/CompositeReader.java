package tokentail.ingest.source;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import tokentail.events.Behind;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.ingest.source.SourceReader.Status;

/** Gives several readers turns, and speaks for them all. */
final class CompositeReader implements SourceReader {
  private final List<SourceReader> parts = new ArrayList<>();

  /** Which part has given events of each file since the last advance. */
  private Map<String, Integer> partOfFile = new HashMap<>();

  private int first;

  void add(Function<Consumer<Observation>, SourceReader> open, Consumer<Observation> sink) {
    Integer part = parts.size();
    parts.add(
        open.apply(
            event -> {
              partOfFile.put(event.source().file(), part);
              sink.accept(event);
            }));
  }

  @Override
  public void watch() {
    parts.forEach(SourceReader::watch);
  }

  /** The part that uses up the room goes last next time, so a backlog starves no other part. */
  @Override
  public boolean read(BooleanSupplier hasRoom) {
    boolean more = false;
    for (int n = 0; n < parts.size(); n++) {
      int part = (first + n) % parts.size();
      boolean hadRoom = hasRoom.getAsBoolean();
      more |= parts.get(part).read(hasRoom);
      if (hadRoom && !hasRoom.getAsBoolean()) {
        first = (part + 1) % parts.size();
        return true;
      }
    }
    return more;
  }

  @Override
  public boolean hasCaughtUp() {
    return parts.stream().allMatch(SourceReader::hasCaughtUp);
  }

  @Override
  public Status status() {
    List<Status> all = parts.stream().map(SourceReader::status).toList();
    long through = all.stream().mapToLong(Status::readThroughMillis).min().orElse(0);
    Map<String, SharedPartition> partitions = new TreeMap<>();
    all.forEach(status -> partitions.putAll(status.partitions()));
    return new Status(
        through,
        all.stream().mapToLong(Status::lagBytes).sum(),
        all.stream().mapToLong(Status::lostBytes).sum(),
        all.stream().mapToLong(Status::gaps).sum(),
        behind(all).holding(List.of(), through),
        PathStatus.bounded(all.stream().flatMap(status -> status.paths().stream()).toList()),
        partitions);
  }

  /** A part that can name all its servers holds back only those. Any other holds back all. */
  private Behind behind(List<Status> all) {
    Map<String, Long> named = new HashMap<>();
    long unnamed = Long.MAX_VALUE;
    long furthest = 0;
    for (int part = 0; part < all.size(); part++) {
      Status status = all.get(part);
      long others = Math.max(status.readThroughMillis(), status.behind().othersThroughMillis());
      status.behind().throughMillis().forEach((key, time) -> named.merge(key, time, Math::min));
      List<String> selectors = parts.get(part).selectors();
      selectors.forEach(selector -> named.merge(selector, others, Math::min));
      unnamed = selectors.isEmpty() ? Math.min(unnamed, others) : unnamed;
      furthest = Math.max(furthest, others);
    }
    return new Behind(Math.min(unnamed, furthest), named);
  }

  @Override
  public Advance takeAdvance() {
    List<Advance> all = parts.stream().map(SourceReader::takeAdvance).toList();
    Map<String, Integer> givers = partOfFile;
    partOfFile = new HashMap<>();
    return new Advance(
        all.stream().flatMap(advance -> advance.changes().stream()).toList(),
        source -> all.get(givers.getOrDefault(source.file(), 0)).logOf().apply(source));
  }

  @Override
  public void close() {
    parts.forEach(SourceReader::close);
  }
}
