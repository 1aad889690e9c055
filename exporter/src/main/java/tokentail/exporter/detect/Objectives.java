package tokentail.exporter.detect;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.labels.LabelMatch;

/**
 * The config file's {@code objectives}. For each threshold, the first matching entry that sets it
 * wins.
 */
public record Objectives(List<Entry> entries) {
  public static final Objectives NONE = new Objectives(List.of());

  /** Thresholds for the servers that match, until a time. What the entry does not set is null. */
  public record Entry(
      LabelMatch match,
      @Nullable Double slowRatio,
      @Nullable Double minSpeedTps,
      @Nullable Duration maxQueueWait,
      @Nullable Duration maxTtft,
      @Nullable Duration maxStart,
      @Nullable List<String> peersBy,
      @Nullable Set<IncidentKind> ignored,
      @Nullable Double costPerHour,
      @Nullable Double availability,
      @Nullable Instant until) {}

  /** When the next entry stops applying. */
  long nextEndMillis(long afterMillis) {
    return entries.stream()
        .map(Entry::until)
        .filter(Objects::nonNull)
        .mapToLong(Instant::toEpochMilli)
        .filter(end -> end > afterMillis)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  public Objective of(Function<String, String> labels, long atMillis) {
    List<Entry> matching =
        entries.stream()
            .filter(
                entry ->
                    (entry.until() == null || atMillis < entry.until().toEpochMilli())
                        && entry.match().test(labels))
            .toList();
    Objective usual = Objective.DEFAULT;
    return matching.isEmpty()
        ? usual
        : new Objective(
            first(matching, Entry::slowRatio, usual.slowRatio()),
            first(matching, Entry::minSpeedTps, usual.minSpeedTps()),
            first(matching, Entry::maxQueueWait, usual.maxQueueWait()),
            first(matching, Entry::maxTtft, usual.maxTtft()),
            first(matching, Entry::maxStart, usual.maxStart()),
            first(matching, Entry::peersBy, usual.peersBy()),
            first(matching, Entry::ignored, usual.ignored()),
            firstSet(matching, Entry::costPerHour).orElse(null),
            firstSet(matching, Entry::availability).orElse(null));
  }

  private static <T> T first(List<Entry> entries, Function<Entry, @Nullable T> key, T otherwise) {
    return firstSet(entries, key).orElse(otherwise);
  }

  private static <T> Optional<T> firstSet(List<Entry> entries, Function<Entry, @Nullable T> key) {
    return entries.stream().map(key).filter(Objects::nonNull).findFirst();
  }
}
