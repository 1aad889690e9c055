package tokentail.ingest.tail.identify;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.names.Rotation;
import tokentail.ingest.tail.find.FileStat;

/**
 * One look at a log's files. It works out which file contains each known generation, and sorts the
 * other files into copies and new text. It only reads: what it finds is returned as a {@link Plan}.
 */
final class Survey {
  /** A copy is never longer than its original, so this order tries originals first. */
  private static final Comparator<Candidate> ORIGINALS_FIRST =
      Comparator.comparing((Candidate file) -> !file.live)
          .thenComparing(file -> Rotation.isNamedAsArchive(file.path))
          .thenComparingLong(file -> -file.stat.size());

  @FunctionalInterface
  private interface Test {
    boolean of(Candidate candidate) throws IOException;
  }

  private final List<TrackedGeneration> generations;
  private final List<Candidate> candidates;
  private final List<Candidate> unclaimed;
  private final Map<TrackedGeneration, Moves.Binding> latestBinding = new HashMap<>();

  private final Set<TrackedGeneration> stale = new HashSet<>();
  private final List<TrackedGeneration> deleted = new ArrayList<>();
  private final Map<TrackedGeneration, Fingerprint> shortened = new HashMap<>();
  private final List<Moves.Binding> bindings = new ArrayList<>();
  private final List<Candidate> fresh = new ArrayList<>();
  private final List<Candidate> copies = new ArrayList<>();
  private final Map<Candidate, IOException> undecided = new LinkedHashMap<>();
  private @Nullable TrackedGeneration inLiveFile;
  private long bytesCutOff;

  private Survey(List<TrackedGeneration> generations, List<Candidate> candidates) {
    this.generations = generations;
    this.candidates = candidates;
    unclaimed = new ArrayList<>(candidates);
    unclaimed.sort(ORIGINALS_FIRST);
  }

  /** A file whose stat is among the {@code settled} had nothing new at the last survey. */
  static Plan plan(
      List<TrackedGeneration> generations, List<Candidate> candidates, Set<FileStat> settled) {
    return new Survey(generations, candidates).run(settled);
  }

  private Plan run(Set<FileStat> settled) {
    List<TrackedGeneration> vanished = locateGenerations();
    sortUnclaimed(settled);
    if (inLiveFile != null) {
      preferRotatedFile(inLiveFile);
    }
    Moves moves = new Moves(stale, deleted, shortened, bindings, inLiveFile);
    return new Plan(candidates, moves, vanished, fresh, copies, undecided, bytesCutOff);
  }

  /** Finds each generation a file, by the surest sign first. Returns those that have vanished. */
  private List<TrackedGeneration> locateGenerations() {
    List<TrackedGeneration> sought = new ArrayList<>();
    for (TrackedGeneration generation : generations) {
      if (!passesToLongerCopy(generation) && !staysInItsFile(generation)) {
        sought.add(generation);
      }
    }
    // A generation of which only the banner is known fits any file, so it chooses last.
    sought.sort(Comparator.comparingLong(generation -> -generation.fingerprint().length()));
    sought.removeIf(
        generation -> bindFirst(generation, file -> file.continues(generation.fingerprint())));
    sought.removeIf(
        generation ->
            generation.isMissing()
                || bindFirst(generation, file -> takeShortCopy(generation, file)));
    // A live file that has lost its read permission still contains its generation.
    sought.removeIf(
        generation ->
            undecided.keySet().stream()
                .anyMatch(file -> file.live && file.stat.key().equals(generation.stat().key())));
    return sought;
  }

  private void sortUnclaimed(Set<FileStat> settled) {
    for (Candidate file : unclaimed) {
      if (settled.contains(file.stat) || (!file.live && passes(file, this::isCopy))) {
        copies.add(file);
      } else if (passes(file, candidate -> candidate.head() != null)) {
        fresh.add(file);
      }
    }
  }

  /**
   * We read only a server's banner. Then the log grows, logrotate copies and truncates it, and the
   * server restarts and prints the same banner. The live file matches the fingerprint, but the
   * generation is in the copy, and the live file is new.
   */
  private void preferRotatedFile(TrackedGeneration generation) {
    Candidate live = requireNonNull(latestBinding.get(generation)).file();
    fresh.stream()
        .filter(
            file ->
                file.stat.modifiedNanos() >= generation.stat().modifiedNanos()
                    && passes(file, copy -> copy.continues(generation.fingerprint())))
        .min(Comparator.comparingLong(file -> file.stat.modifiedNanos()))
        .ifPresent(
            copy -> {
              fresh.remove(copy);
              bind(generation, copy, copy.release());
              inLiveFile = null;
              if (passes(live, file -> file.head() != null)) {
                fresh.add(live);
              }
            });
  }

  /** Whether the generation's inode still contains its text, under any name or none. */
  private boolean staysInItsFile(TrackedGeneration generation) {
    Test sameInode = file -> file.stat.key().equals(generation.stat().key());
    if (generation.isIntact()) {
      if (!bindFirst(generation, sameInode)) {
        deleted.add(generation);
      }
      return true;
    }
    stale.add(generation);
    return bindFirst(
        generation,
        file ->
            sameInode.of(file)
                && ((file.stat.equals(generation.stat())
                        && !generation.hasUnread()
                        && !generation.isMissing())
                    || file.continues(generation.fingerprint())));
  }

  /**
   * rsync and editors replace the live file by a new one that begins with all of it, and the
   * generation goes on there. A rotation followed by a restart looks the same if only the banner
   * was read. So while the old file is still there, the two must share more than a banner.
   */
  private boolean passesToLongerCopy(TrackedGeneration generation) {
    String key = generation.stat().key();
    Candidate live = unclaimed.isEmpty() ? null : unclaimed.get(0);
    if (live == null
        || !live.live
        || live.stat.key().equals(key)
        || !live.path.equals(generation.path())) {
      return false;
    }
    boolean oldFileIsThere = candidates.stream().anyMatch(file -> file.stat.key().equals(key));
    Content open = generation.content();
    Fingerprint known = generation.fingerprint();
    if ((oldFileIsThere ? !known.exceedsBanner() : open == null)
        || !passes(
            live,
            file ->
                file.continues(known)
                    && (open == null || file.continues(known.extend(open, open.length()))))) {
      return false;
    }
    stale.add(generation);
    return bindFirst(generation, live::equals);
  }

  private boolean bindFirst(TrackedGeneration generation, Test test) {
    for (Candidate file : unclaimed) {
      if (passes(file, test)) {
        unclaimed.remove(file);
        bind(generation, file, stale.contains(generation) ? file.release() : null);
        if (file.live) {
          inLiveFile = generation;
        }
        return true;
      }
    }
    return false;
  }

  private void bind(TrackedGeneration generation, Candidate file, @Nullable Content opened) {
    Moves.Binding binding = new Moves.Binding(generation, file, opened);
    bindings.add(binding);
    latestBinding.put(generation, binding);
  }

  private boolean takeShortCopy(TrackedGeneration generation, Candidate file) throws IOException {
    if (!file.isShortCopyOf(generation.lastSeen())) {
      return false;
    }
    Fingerprint copy = file.whole();
    bytesCutOff +=
        Math.max(0, generation.stat().size() - Math.max(generation.offset(), copy.length()));
    shortened.put(generation, copy);
    return true;
  }

  /**
   * Whether another file begins with all of this one, as with a copy or an archive in the making.
   */
  private boolean isCopy(Candidate file) throws IOException {
    Fingerprint head = file.head();
    if (head == null) {
      return false;
    }
    for (TrackedGeneration generation : generations) {
      if (head.agreesWith(shortened.getOrDefault(generation, generation.fingerprint()))) {
        Content original = textOf(generation);
        if (original != null && head.matches(original) && file.whole().matches(original)) {
          return true;
        }
      }
    }
    for (Candidate original : fresh) {
      if (original.continues(head) && original.continues(file.whole())) {
        return true;
      }
    }
    return false;
  }

  /** The generation's text in the file where this survey found it, or null if it found none. */
  private @Nullable Content textOf(TrackedGeneration generation) throws IOException {
    if (!stale.contains(generation)) {
      return generation.content();
    }
    Moves.Binding binding = latestBinding.get(generation);
    if (binding == null) {
      return null;
    }
    return binding.opened() != null ? binding.opened() : binding.file().content();
  }

  /** A file that cannot be read fails this test and all later ones, and is noted as undecided. */
  private boolean passes(Candidate file, Test test) {
    try {
      return !undecided.containsKey(file) && test.of(file);
    } catch (IOException e) {
      undecided.put(file, e);
      return false;
    }
  }
}
