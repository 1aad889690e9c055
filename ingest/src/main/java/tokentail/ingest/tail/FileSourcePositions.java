package tokentail.ingest.tail;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import tokentail.ingest.source.Advance;
import tokentail.ingest.source.PositionChange;
import tokentail.ingest.source.StoredFormat;
import tokentail.ingest.source.StoredPositions;

/**
 * How a {@link Position} is stored. A log with many rotated files has two values, so that the large
 * part is written only when the log rotates, and not with every batch.
 */
public final class FileSourcePositions {
  // To change what is stored, add .migratedBy(...) to the format here.
  public static final StoredFormat<Position> LOG = StoredFormat.of("log", Position.class);
  private static final StoredFormat<Position.Rotated> ROTATED =
      StoredFormat.of("rotated", Position.Rotated.class);

  private final Map<String, Position.Rotated> storedRotated = new HashMap<>();

  public FileSourcePositions() {}

  /** Joins the stored values into whole positions. */
  public List<Position> load(StoredPositions stored) {
    Map<String, Position.Rotated> rotatedParts = stored.take(ROTATED);
    List<Position> positions = new ArrayList<>();
    for (Position position : stored.take(LOG).values()) {
      Position.Rotated rotated = rotatedParts.get(position.path());
      if (rotated != null) {
        storedRotated.put(position.path(), rotated);
      }
      positions.add(rotated == null ? position : position.with(rotated));
    }
    return positions;
  }

  /** Turns what {@link Tailer#takePositions} gave into changes of the stored values. */
  public Advance advance(Map<String, Optional<Position>> taken) {
    List<PositionChange<?>> changes = new ArrayList<>();
    taken.forEach(
        (path, position) -> {
          Position.Rotated rotated = position.flatMap(Position::rotated).orElse(null);
          Position.Rotated before =
              rotated == null ? storedRotated.remove(path) : storedRotated.put(path, rotated);
          Position rest =
              position.map(whole -> rotated == null ? whole : whole.without(rotated)).orElse(null);
          changes.add(new PositionChange<>(LOG, path, rest));
          if (!Objects.equals(rotated, before)) {
            changes.add(new PositionChange<>(ROTATED, path, rotated));
          }
        });
    return new Advance(changes, source -> logOf(source.file(), taken));
  }

  /**
   * An event names the file that it was read from, which may be a rotation such as {@code a.log.1}.
   * If that has since become {@code a.log.1.gz}, no position lists it, but its name still begins
   * with the log's.
   */
  private static String logOf(String file, Map<String, Optional<Position>> taken) {
    if (taken.containsKey(file)) {
      return file;
    }
    return taken.values().stream()
        .flatMap(Optional::stream)
        .filter(log -> log.generations().stream().anyMatch(saved -> saved.path().equals(file)))
        .map(Position::path)
        .findFirst()
        .or(
            () ->
                taken.keySet().stream()
                    .filter(file::startsWith)
                    .max(Comparator.comparingInt(String::length)))
        .orElse(file);
  }
}
