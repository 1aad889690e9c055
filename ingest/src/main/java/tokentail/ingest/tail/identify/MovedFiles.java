package tokentail.ingest.tail.identify;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tokentail.ingest.names.Rotation;
import tokentail.ingest.tail.find.FileStat;

/**
 * Recognises a file that looks like a new log but was moved from a known one. After {@code mv
 * app.log saved.txt} in a followed folder, reading {@code saved.txt} from its start would repeat
 * the events of {@code app.log}.
 */
public final class MovedFiles {

  private record Known(Path log, Sighting generation) {}

  private final Map<String, List<Known>> byInode = new HashMap<>();
  private final Map<Integer, List<Known>> byHead = new HashMap<>();

  public void add(Path log, Sighting generation) {
    Known known = new Known(log, generation);
    byInode.computeIfAbsent(generation.stat().key(), key -> new ArrayList<>(1)).add(known);
    if (!generation.fingerprint().marks().isEmpty()) {
      byHead
          .computeIfAbsent(generation.fingerprint().marks().get(0), head -> new ArrayList<>(1))
          .add(known);
    }
  }

  /** The live path of the log that the file belongs to, if that is not the {@code finder}'s. */
  public Optional<Path> ownerOf(Candidate file, Path finder) throws IOException {
    for (Known known : byInode.getOrDefault(file.stat.key(), List.of())) {
      if (!known.log().equals(finder) && file.continues(known.generation().fingerprint())) {
        return Optional.of(known.log());
      }
    }
    List<Integer> marks = requireNonNull(file.head()).marks();
    for (Known known :
        marks.isEmpty() ? List.<Known>of() : byHead.getOrDefault(marks.get(0), List.of())) {
      if (!known.log().equals(finder) && isMovedCopy(file, finder, known)) {
        return Optional.of(known.log());
      }
    }
    return Optional.empty();
  }

  private static boolean hasLeftItsFile(Sighting generation, OpenFiles files) throws IOException {
    FileStat now = FileStat.of(generation.path());
    if (now == null) {
      return true;
    }
    try (Content text = Content.open(files, generation.path(), now)) {
      return !generation.fingerprint().matches(text);
    }
  }

  private static boolean isMovedCopy(Candidate file, Path finder, Known known) throws IOException {
    Sighting generation = known.generation();
    // logrotate's olddir moves app.log to old/app.log.1. That looks like a rotation of
    // old/app.log, which does not exist.
    if (!file.live
        && finder.getFileName().equals(known.log().getFileName())
        && !Files.exists(finder)) {
      return file.continues(generation.fingerprint()) || file.isShortCopyOf(generation);
    }
    // A rotation under a name that says nothing of it, copied or compressed beside its log.
    if (Rotation.isNamedAfter(file.path, known.log())
        && (generation.fingerprint().exceedsBanner() || hasLeftItsFile(generation, file.files))) {
      return file.continues(generation.fingerprint());
    }
    return generation.fingerprint().exceedsBanner()
        && file.continues(generation.fingerprint())
        && !Files.exists(generation.path());
  }
}
