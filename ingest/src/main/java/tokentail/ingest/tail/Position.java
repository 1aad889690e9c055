package tokentail.ingest.tail;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.Checkpoint;
import tokentail.ingest.parse.Span;
import tokentail.ingest.tail.find.Found;
import tokentail.ingest.tail.identify.Generations;
import tokentail.ingest.tail.identify.TrackedGeneration;
import tokentail.ingest.tail.read.LogReader;

/**
 * All that is stored of one log: enough to go on after a restart as if there had been none, and
 * none of its text.
 *
 * @param path the real path at which the log is written
 * @param via the path by which it was found
 * @param current the id of the generation that the parser is in, or -1
 * @param held where the fragments of unfinished container lines can be read again. It has nothing
 *     to do with held files, which are deleted ones that are kept open
 * @param goneSinceMillis when its last file went, or 0
 */
public record Position(
    String path,
    String via,
    String server,
    List<SavedGeneration> generations,
    long current,
    @Nullable JsonNode parser,
    List<Span> held,
    long events,
    long goneSinceMillis) {

  /**
   * The oldest generations, which were read to their ends. A log may have thousands, and they
   * seldom change, so they are stored in a record of their own instead of with every commit.
   */
  public record Rotated(List<SavedGeneration> generations) {}

  /** The generations to store apart, or nothing if there are fewer than 8. */
  public Optional<Rotated> rotated() {
    List<SavedGeneration> read =
        generations.stream()
            .takeWhile(generation -> generation.drained() && generation.id() != current)
            .toList();
    return read.size() < 8 ? Optional.empty() : Optional.of(new Rotated(read));
  }

  public Position without(Rotated rotated) {
    return withGenerations(generations.subList(rotated.generations().size(), generations.size()));
  }

  public Position with(Rotated rotated) {
    return withGenerations(
        Stream.concat(rotated.generations().stream(), generations.stream()).toList());
  }

  private Position withGenerations(List<SavedGeneration> others) {
    return new Position(path, via, server, others, current, parser, held, events, goneSinceMillis);
  }

  static Position of(
      Found log, String server, Generations generations, LogReader reader, long events) {
    TrackedGeneration current = reader.current();
    Checkpoint checkpoint = reader.checkpoint();
    List<SavedGeneration> stored = new ArrayList<>();
    for (TrackedGeneration generation : generations.all()) {
      long resumeAt =
          checkpoint != null && generation.equals(current)
              ? checkpoint.offset()
              : generation.offset();
      stored.add(SavedGeneration.of(generation, resumeAt));
    }
    return new Position(
        log.live().toString(),
        log.via().toString(),
        server,
        stored,
        current == null ? -1 : current.id,
        checkpoint == null ? null : checkpoint.state(),
        checkpoint == null ? List.of() : checkpoint.held(),
        events,
        0);
  }

  /**
   * Whether the files still hold what was read between an earlier position, if any, and this one.
   */
  public boolean canBeReadAgainFrom(@Nullable Position earlier) {
    Map<Long, Long> offsets = new HashMap<>();
    if (earlier != null) {
      earlier.generations.forEach(generation -> offsets.put(generation.id(), generation.offset()));
    }
    return generations.stream()
        .filter(generation -> generation.offset() > offsets.getOrDefault(generation.id(), 0L))
        .allMatch(
            generation ->
                generation.missingSinceMillis() == 0
                    && Path.of(generation.path()).toFile().length() >= generation.stamp().size());
  }

  List<TrackedGeneration> restoreGenerations() {
    return generations.stream().map(SavedGeneration::restore).toList();
  }

  LogReader.Resume resume() {
    return new LogReader.Resume(current, held);
  }

  long modifiedNanos() {
    return generations.stream()
        .mapToLong(generation -> generation.stamp().modifiedNanos())
        .max()
        .orElse(0);
  }

  Position goneSince(long millis) {
    return new Position(path, via, server, generations, current, parser, held, events, millis);
  }
}
