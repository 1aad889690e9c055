package tokentail.ingest.tail.find;

import io.micrometer.core.instrument.Clock;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import tokentail.ingest.names.Rotation;

/** Folder listings, shared so that ten thousand logs in one folder do not each list it. */
public final class Folders {
  /**
   * Some file systems keep modification times in steps of up to 2 s. If a folder changes, we list
   * it, and it changes again within one step, its time stays the same. So a listing made this soon
   * after a change is not reused.
   */
  private static final long UNSETTLED_MILLIS = 2_000;

  private static final long MAX_AGE_MILLIS = 10_000;

  /** By name, but with kubelet's {@code 9.log} before its {@code 10.log}. */
  public static final Comparator<String> NAME_ORDER =
      Comparator.comparingInt(Folders::leadingDigits).thenComparing(Comparator.naturalOrder());

  /** A regular file, or a link to one. */
  public record Entry(Path path, FileStat stat, boolean link) {}

  /** A folder's files, grouped by their {@linkplain Rotation#liveName live name}. */
  public record Listing(
      Map<String, List<Entry>> families,
      List<Path> folders,
      long modifiedMillis,
      long listedAtMillis,
      long round) {
    /** The live file and its rotations: {@code app.log}, {@code app.log.1} and so on. */
    public List<Entry> family(Path live) {
      return families.getOrDefault(live.getFileName().toString(), List.of());
    }

    public Optional<Entry> withKey(String key) {
      return families.values().stream()
          .flatMap(List::stream)
          .filter(entry -> !entry.link() && entry.stat().key().equals(key))
          .findFirst();
    }
  }

  private final Clock clock;
  private final Map<Path, Listing> listings = new HashMap<>();
  private long round;

  public Folders(Clock clock) {
    this.clock = clock;
  }

  /** Starts a round. Within one, {@link #fresh} lists each folder only once. */
  public void nextRound() {
    round++;
  }

  /** A listing made in this round. A folder that does not exist is empty. */
  public Listing fresh(Path folder) throws IOException {
    Listing known = listings.get(folder);
    return known != null && known.round() == round ? known : list(folder);
  }

  /**
   * A listing that may be up to 10 s old. It is the same instance as last time while the folder's
   * modification time is unchanged.
   */
  public Listing recent(Path folder) throws IOException {
    Listing known = listings.get(folder);
    if (known == null) {
      return list(folder);
    }
    boolean good =
        known.round() == round
            || (Math.abs(known.listedAtMillis() - known.modifiedMillis()) > UNSETTLED_MILLIS
                && !isOld(known, 1)
                && known.modifiedMillis() == folder.toFile().lastModified());
    return good ? known : list(folder);
  }

  public void forgetUnused() {
    listings.values().removeIf(listing -> isOld(listing, 2));
  }

  private boolean isOld(Listing listing, int times) {
    return Math.abs(clock.wallTime() - listing.listedAtMillis()) > times * MAX_AGE_MILLIS;
  }

  private Listing list(Path folder) throws IOException {
    long now = clock.wallTime();
    long modified = folder.toFile().lastModified();
    Map<String, Entry> files = new HashMap<>();
    List<Path> folders = new ArrayList<>();
    try (DirectoryStream<Path> paths = Files.newDirectoryStream(folder)) {
      for (Path path : paths) {
        add(path, files, folders);
      }
    } catch (NoSuchFileException | NotDirectoryException e) {
      files.clear();
    } catch (DirectoryIteratorException e) {
      throw new IOException(e.getMessage(), e);
    }
    Map<String, List<Entry>> families = new TreeMap<>(NAME_ORDER);
    files.forEach(
        (name, entry) ->
            families
                .computeIfAbsent(
                    Rotation.liveName(name, files::containsKey), live -> new ArrayList<>(1))
                .add(entry));
    Collections.sort(folders);
    Listing listing = new Listing(new LinkedHashMap<>(families), folders, modified, now, round);
    listings.put(folder, listing);
    return listing;
  }

  private static int leadingDigits(String name) {
    int count = 0;
    while (count < name.length() && Character.isDigit(name.charAt(count))) {
      count++;
    }
    return count;
  }

  private static void add(Path path, Map<String, Entry> files, List<Path> folders)
      throws IOException {
    boolean link = false;
    try {
      BasicFileAttributes attributes =
          Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      link = attributes.isSymbolicLink();
      if (link) {
        attributes = Files.readAttributes(path, BasicFileAttributes.class);
      }
      if (attributes.isDirectory()) {
        folders.add(path);
      } else if (attributes.isRegularFile()) {
        files.put(path.getFileName().toString(), new Entry(path, FileStat.of(attributes), link));
      }
    } catch (IOException e) {
      // A file removed just now, or a link that leads nowhere, is simply not there.
      if (!link && !(e instanceof NoSuchFileException)) {
        throw e;
      }
    }
  }
}
