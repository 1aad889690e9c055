package tokentail.ingest.tail.find;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.names.Repeats;
import tokentail.ingest.names.Rotation;

/** Walks the searches' paths for logs. It only polls, so it works on network file systems. */
public final class Discovery {
  private record Visit(PathGlob pattern, Path folder) {}

  private final List<FileSpec> searches;
  private final List<FileSpec> descriptions;
  private final boolean withRotations;
  private final AgeLimit ageLimit;
  private final Folders folders;
  private final Clock clock;
  private final BiConsumer<Path, IOException> unreadable;
  private final Predicate<Path> known;
  private final Set<PathGlob> matched = new HashSet<>();
  private final Set<PathGlob> ledToFile = new HashSet<>();
  private final Map<PathGlob, List<Path>> closed = new HashMap<>();
  private Map<Visit, Folders.Listing> visited = new HashMap<>();

  /**
   * Prepares to search.
   *
   * @param descriptions searches that are not walked, but take over the logs that they match
   * @param withRotations whether a pattern that matches {@code app.log} also asks for {@code
   *     app.log.1}
   * @param known tells by its live path a log that was read before, to which no age limit applies
   */
  public Discovery(
      List<FileSpec> searches,
      List<FileSpec> descriptions,
      boolean withRotations,
      AgeLimit ageLimit,
      Folders folders,
      Clock clock,
      Predicate<Path> known,
      BiConsumer<Path, IOException> unreadable) {
    this.searches = searches;
    this.descriptions = descriptions;
    this.withRotations = withRotations;
    this.ageLimit = ageLimit;
    this.folders = folders;
    this.clock = clock;
    this.known = known;
    this.unreadable = unreadable;
  }

  /**
   * The logs in the folders that were listed anew since the last call. When a folder changes, all
   * its logs are returned again, so the caller must skip those that it has.
   */
  public List<Found> scan() {
    Map<Visit, Folders.Listing> before = visited;
    visited = new HashMap<>();
    closed.clear();
    List<Found> found = new ArrayList<>();
    for (FileSpec search : searches) {
      for (PathGlob pattern : search.paths()) {
        // A pod can become known while its folder stays as it was.
        new Walk(search, pattern, search.pods() == null ? before : Map.of(), found).start();
      }
    }
    return found;
  }

  public List<PathGlob> patterns() {
    return searches.stream().flatMap(search -> search.paths().stream()).toList();
  }

  /** The patterns that have led to no file so far. */
  public List<PathGlob> unmatched() {
    return patterns().stream().filter(pattern -> !matched.contains(pattern)).toList();
  }

  /** Whether the pattern has ever matched a file, even one that is too old to be read. */
  public boolean ledToFile(PathGlob pattern) {
    return ledToFile.contains(pattern);
  }

  /** The paths that the last scan for this pattern could not look into. */
  public List<Path> closedTo(PathGlob pattern) {
    return closed.getOrDefault(pattern, List.of());
  }

  /** The log of a stored position, if the searches still ask for it. Its files need not exist. */
  public Optional<Found> recall(Path live, Path via) {
    for (FileSpec search : searches) {
      for (PathGlob pattern : search.paths()) {
        // The log of a pod that was deleted meanwhile is recalled, so that its server is stopped.
        if (pattern.matches(via)
            && (!search.excludes(via) || (search.covers(via) && !Files.exists(via)))) {
          String name = via.getFileName().toString();
          boolean rotated = !name.equals(Rotation.liveName(name, beside -> false));
          return Optional.of(
              new Found(live, via, search, pattern, rotated ? live.resolveSibling(name) : null));
        }
      }
    }
    return Optional.empty();
  }

  private Found described(Found log) {
    for (FileSpec description : descriptions) {
      for (PathGlob pattern : description.paths()) {
        if (pattern.matches(log.via()) && !description.excludes(log.via())) {
          return new Found(log.live(), log.via(), description, pattern, log.only());
        }
      }
    }
    return log;
  }

  private final class Walk {
    private final FileSpec search;
    private final PathGlob pattern;
    private final Map<Visit, Folders.Listing> before;
    private final List<Found> found;
    private final Set<Path> entered = new HashSet<>();

    Walk(FileSpec search, PathGlob pattern, Map<Visit, Folders.Listing> before, List<Found> found) {
      this.search = search;
      this.pattern = pattern;
      this.before = before;
      this.found = found;
    }

    void start() {
      Path base = pattern.base();
      if (pattern.isGlob() || Files.isDirectory(base)) {
        walk(base);
        return;
      }
      try {
        Path folder = requireNonNull(base.getParent());
        Folders.Listing listing = folders.recent(folder);
        if (isNew(folder, listing)) {
          String name =
              Rotation.liveName(base.getFileName().toString(), listing.families()::containsKey);
          consider(folder.resolve(name), listing.families().getOrDefault(name, List.of()));
        }
      } catch (IOException e) {
        cannotList(base, e);
      }
    }

    private void walk(Path folder) {
      try {
        Folders.Listing listing = folders.recent(folder);
        // Links can form loops, and every loop passes through a folder that has subfolders.
        if (!listing.folders().isEmpty() && !entered.add(folder.toRealPath())) {
          return;
        }
        if (isNew(folder, listing)) {
          for (var family : listing.families().entrySet()) {
            if (!isHidden(family.getKey())
                && !family.getKey().endsWith(".tmp")
                && !Repeats.isRepeat(folder + "/" + family.getKey(), this::finds)) {
              try {
                consider(folder.resolve(family.getKey()), family.getValue());
              } catch (InvalidPathException e) {
                unreadable.accept(
                    family.getValue().get(0).path(),
                    new IOException("its name needs a UTF-8 locale", e));
              }
            }
          }
        }
        for (Path below : listing.folders()) {
          if (!isHidden(below.getFileName().toString())
              && pattern.couldMatchBelow(below)
              && !search.excludes(below)) {
            walk(below);
          }
        }
      } catch (NoSuchFileException e) {
        visited.remove(new Visit(pattern, folder));
      } catch (IOException e) {
        cannotList(folder, e);
      }
    }

    private boolean finds(String file) {
      Path path = Path.of(file);
      return pattern.matches(path) && !search.excludes(path) && Files.exists(path);
    }

    private void cannotList(Path path, IOException error) {
      matched.add(pattern);
      closed.computeIfAbsent(pattern, unused -> new ArrayList<>()).add(path);
      unreadable.accept(path, error);
    }

    @SuppressWarnings("ReferenceEquality") // An unchanged folder keeps its listing.
    private boolean isNew(Path folder, Folders.Listing listing) {
      Visit visit = new Visit(pattern, folder);
      visited.put(visit, listing);
      return before.get(visit) != listing;
    }

    private void consider(Path live, List<Folders.Entry> family) throws IOException {
      boolean whole = withRotations && pattern.matches(live);
      for (Folders.Entry entry : family) {
        Path via = pattern.matches(live) ? live : entry.path();
        if (!(whole || pattern.matches(entry.path())) || search.excludes(via)) {
          continue;
        }
        matched.add(pattern);
        ledToFile.add(pattern);
        try {
          Path file =
              entry.link()
                  ? entry.path().toRealPath()
                  : realFolder(live).resolve(entry.path().getFileName());
          // Rotations lie beside a link's target, under the target's name.
          Path real =
              file.resolveSibling(
                  entry.link()
                      ? Rotation.liveName(
                          file.getFileName().toString(),
                          name -> Files.exists(file.resolveSibling(name)))
                      : live.getFileName().toString());
          if (known.test(real) || !ageLimit.ignores(entry.stat(), clock.wallTime())) {
            found.add(described(new Found(real, via, search, pattern, whole ? null : file)));
          }
        } catch (NoSuchFileException e) {
          visited.remove(new Visit(pattern, requireNonNull(live.getParent())));
        }
      }
    }

    private @Nullable Path lastFolder;
    private @Nullable Path lastRealFolder;

    private Path realFolder(Path file) throws IOException {
      Path folder = requireNonNull(file.getParent());
      if (lastRealFolder == null || !folder.equals(lastFolder)) {
        lastRealFolder = folder.toRealPath();
        lastFolder = folder;
      }
      return lastRealFolder;
    }
  }

  private static boolean isHidden(String name) {
    return name.startsWith(".");
  }
}
