package tokentail.ingest.tail.identify;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.names.Rotation;
import tokentail.ingest.tail.find.FileSpec;
import tokentail.ingest.tail.find.FileStat;
import tokentail.ingest.tail.find.Folders;
import tokentail.ingest.tail.find.Found;

/** The generations of one log, oldest first, kept in step with the files on disk. */
public final class Generations {
  /** How long an unreadable file or an unfinished archive may delay the files after it. */
  public static final long PATIENCE_MILLIS = 30_000;

  private static final long KEEP_MISSING_MILLIS = 600_000;
  private static final int MAX_MISSING = 4;
  private static final long REPORTED = -1;

  /** Offers a file that is new to this log to the other logs. True if it belongs to one of them. */
  @FunctionalInterface
  public interface Adoption {
    boolean offer(Candidate file) throws IOException;
  }

  private final Path live;
  private final FileSpec search;
  private final SurveyContext context;
  private final List<TrackedGeneration> all = new ArrayList<>();

  /** The files that the user named, which count only without {@link #wantsAll}. */
  private final Set<Path> wanted = new HashSet<>();

  /** Files of this log that lie in another folder or have an unrelated name. */
  private final Set<Path> strays = new HashSet<>();

  /** The strays that another log handed over since the last survey. They are not offered back. */
  private final Set<Path> offered = new HashSet<>();

  /**
   * Files that had nothing new at the last survey. They stay closed while their stat is the same.
   */
  private Set<FileStat> settled = Set.of();

  /** The files as the last accepted survey saw them. */
  private Map<Path, FileStat> surveyed = Map.of();

  /** The archives that end before their first line, and since when each has been as it is. */
  private final Map<FileStat, Long> unfinished = new HashMap<>(0);

  private final Set<Path> archives = new TreeSet<>();

  private boolean wantsAll;
  private long nextId;
  private long undecidedSinceMillis;

  public Generations(Found log, SurveyContext context, List<TrackedGeneration> restored) {
    live = log.live();
    search = log.spec();
    this.context = context;
    for (TrackedGeneration generation : restored) {
      all.add(generation);
      nextId = Math.max(nextId, generation.id + 1);
    }
  }

  public List<TrackedGeneration> all() {
    return all;
  }

  /**
   * Asks for one file of the log, or with null for all. Returns false if it was asked for before.
   */
  public boolean want(@Nullable Path only) {
    boolean news = !wantsAll && (only == null || wanted.add(only));
    wantsAll |= only == null;
    return news;
  }

  /** Takes in a file that lies outside the log's folder, or has an unrelated name. */
  public void adopt(Path stray) {
    strays.add(stray);
    offered.add(stray);
  }

  /** Reads a part of a generation again, even if it has closed its file. Returns the count. */
  public int readAgain(TrackedGeneration generation, long offset, byte[] into) throws IOException {
    Content open = generation.content();
    if (open != null) {
      return generation.isInPlace() ? open.read(offset, into, into.length) : 0;
    }
    try (Content content = Content.open(context.files(), generation.path(), generation.stat())) {
      return content.read(offset, into, into.length);
    }
  }

  /** The tar and zip files that were passed over. */
  public Set<Path> archives() {
    return archives;
  }

  public boolean sawFiles() {
    return !surveyed.isEmpty();
  }

  public boolean wantsLive() {
    return wantsAll || wanted.contains(live);
  }

  /**
   * Whether a rotated file came, went or changed since the last survey, or has been waited for long
   * enough.
   */
  public boolean rotationsChanged() throws IOException {
    if (unfinished.values().stream().anyMatch(this::isOverdue)) {
      return true;
    }
    for (Folders.Entry entry : context.folders().recent(folder(live)).family(live)) {
      if (isWanted(entry) && !surveyed.containsKey(entry.path())) {
        return true;
      }
    }
    for (Map.Entry<Path, FileStat> file : surveyed.entrySet()) {
      if (!file.getKey().equals(live) && !file.getValue().equals(FileStat.of(file.getKey()))) {
        return true;
      }
    }
    return false;
  }

  /** Surveys the files and makes the plan's moves. The rest of it waits for {@link #accept}. */
  public Plan survey() throws IOException {
    List<Candidate> candidates = new ArrayList<>();
    files()
        .forEach(
            (path, stat) ->
                candidates.add(new Candidate(context.files(), path, stat, path.equals(live))));
    long now = context.now();
    all.forEach(TrackedGeneration::closeIfDisplaced);
    Plan plan = Survey.plan(all, candidates, settled);
    plan.moves().apply(now);
    return plan;
  }

  /**
   * The files that could contain a generation. One that was given an unrelated name, as by {@code
   * mv app.log saved.txt}, is found by its inode.
   */
  private Map<Path, FileStat> files() throws IOException {
    Map<Path, FileStat> files = new HashMap<>();
    for (Folders.Entry entry : context.folders().fresh(folder(live)).family(live)) {
      if (isWanted(entry)) {
        files.put(entry.path(), entry.stat());
      }
    }
    for (Path stray : List.copyOf(strays)) {
      FileStat stat = FileStat.of(stray);
      if (stat == null) {
        strays.remove(stray);
      } else {
        files.put(stray, stat);
      }
    }
    Set<String> keys = files.values().stream().map(FileStat::key).collect(Collectors.toSet());
    for (TrackedGeneration generation : all) {
      if (!generation.isMissing() && !keys.contains(generation.stat().key())) {
        context
            .folders()
            .fresh(folder(generation.path()))
            .withKey(generation.stat().key())
            .ifPresent(entry -> files.put(entry.path(), entry.stat()));
      }
    }
    return files;
  }

  private boolean isWanted(Folders.Entry entry) {
    return !entry.link()
        && !search.excludes(entry.path())
        && (wantsAll || wanted.contains(entry.path()));
  }

  /**
   * Adds a plan's new generations and gives up its vanished ones, or returns false if the survey
   * has to be made again. Call it in a later {@linkplain Folders#nextRound round} than the survey,
   * so that the folder is listed a second time.
   *
   * @param rewriteIsLoss whether to report a loss if the live file was rewritten in place
   */
  public boolean accept(Plan plan, Adoption adoption, boolean rewriteIsLoss) throws IOException {
    context.report().lost(live, plan.bytesCutOff(), "was truncated, and its copy lacks the end");
    boolean proposes =
        !plan.fresh().isEmpty() || !plan.vanished().isEmpty() || !plan.undecided().isEmpty();
    if ((proposes && !stoodStill(plan)) || mustWait(plan)) {
      return false;
    }
    plan.undecided()
        .forEach(
            (file, error) -> {
              if (!(error instanceof EOFException) || !context.follows()) {
                context.report().unreadable(file.path, error);
              } else {
                unfinished.putIfAbsent(file.stat, context.now());
              }
            });
    Map<FileStat, Path> undecided = new HashMap<>();
    plan.undecided().keySet().forEach(file -> undecided.put(file.stat, file.path));
    unfinished.keySet().retainAll(undecided.keySet());
    unfinished.replaceAll(
        (stat, since) -> giveUpIfOverdue(requireNonNull(undecided.get(stat)), stat, since));
    Set<FileStat> nothingNew =
        plan.copies().stream()
            .map(file -> file.stat)
            .collect(Collectors.toCollection(HashSet::new));
    List<Candidate> fresh = new ArrayList<>();
    for (Candidate file : plan.fresh()) {
      // If a rotated file is deleted, an unrelated new file may get its inode. That makes the new
      // file a candidate, although its text is no part of this log.
      if (!isOurs(file)
          || context.ageLimit().ignores(file.stat, context.now())
          || (!offered.contains(file.path) && adoption.offer(file))) {
        nothingNew.add(file.stat);
      } else if (file.isArchive()) {
        nothingNew.add(file.stat);
        if (archives.add(file.path)) {
          context.report().archive(file.path);
        }
      } else {
        fresh.add(file);
      }
    }
    Rotation.sortByAge(fresh, file -> file.path, file -> file.stat.modifiedNanos());
    fresh.sort(Comparator.comparing(file -> file.live));
    for (Candidate file : fresh) {
      add(file);
    }
    plan.vanished().forEach(generation -> lose(generation, rewriteIsLoss));
    // Once a stray is bound to a generation, its inode finds it. Its path is forgotten, since
    // another log's file may be moved there next.
    strays.retainAll(
        Stream.concat(plan.copies().stream(), plan.undecided().keySet().stream())
            .map(file -> file.path)
            .toList());
    offered.clear();
    settled = nothingNew;
    surveyed =
        plan.candidates().stream().collect(Collectors.toMap(file -> file.path, file -> file.stat));
    return true;
  }

  /**
   * Returns when the wait for an unfinished archive began, or {@link #REPORTED} once it is over.
   */
  private long giveUpIfOverdue(Path archive, FileStat stat, long sinceMillis) {
    if (!isOverdue(sinceMillis)) {
      return sinceMillis;
    }
    context.report().damaged(archive, stat.size());
    return REPORTED;
  }

  private boolean isOverdue(long sinceMillis) {
    return sinceMillis != REPORTED && context.now() - sinceMillis >= PATIENCE_MILLIS;
  }

  private boolean isOurs(Candidate file) throws IOException {
    return offered.contains(file.path)
        || context.folders().fresh(folder(live)).family(live).stream()
            .anyMatch(entry -> entry.path().equals(file.path) && isWanted(entry));
  }

  /** Whether a second listing has the same files. A rotation during the first can hide one. */
  private boolean stoodStill(Plan plan) throws IOException {
    Map<Path, FileStat> now = files();
    Set<Path> before = new HashSet<>();
    for (Candidate file : plan.candidates()) {
      before.add(file.path);
      FileStat stat = now.get(file.path);
      if (stat == null
          || !stat.key().equals(file.stat.key())
          || plan.undecided().get(file) instanceof NoSuchFileException) {
        return false;
      }
    }
    return before.containsAll(now.keySet()) && plan.liveFileStoodStill();
  }

  /**
   * Whether it is too soon to call a generation vanished: its text may be in an archive that is
   * still being written, or in a file whose permissions are yet to be set.
   */
  private boolean mustWait(Plan plan) {
    if (plan.vanished().isEmpty() || plan.undecided().isEmpty() || !context.follows()) {
      undecidedSinceMillis = 0;
      return false;
    }
    if (undecidedSinceMillis == 0) {
      undecidedSinceMillis = context.now();
    }
    return context.now() - undecidedSinceMillis < PATIENCE_MILLIS;
  }

  private void add(Candidate file) throws IOException {
    long history = file.content() instanceof ArchiveContent ? Long.MAX_VALUE : file.stat.size();
    TrackedGeneration generation =
        new TrackedGeneration(
            nextId++,
            new Sighting(requireNonNull(file.head()), file.path, file.stat),
            0,
            false,
            history,
            0);
    generation.bind(file.path, file.stat, file.release(), context.now());
    context.report().readable(file.path);
    // A rotated file is older than the live one, even if it turns up later.
    TrackedGeneration last = all.isEmpty() ? null : all.get(all.size() - 1);
    boolean beforeLast = !file.live && last != null && atLivePath(last);
    all.add(all.size() - (beforeLast ? 1 : 0), generation);
  }

  /** Whether the generation's file is open and is the one at the live path. */
  public boolean atLivePath(TrackedGeneration generation) {
    return generation.path().equals(live) && generation.content() != null && !generation.isHeld();
  }

  private void lose(TrackedGeneration generation, boolean rewriteIsLoss) {
    boolean rewritten = generation.path().equals(live) && Files.exists(live);
    if (generation.unreadBytes() > 0 && (rewriteIsLoss || !rewritten || generation.isDeleted())) {
      context
          .report()
          .lost(
              generation.path(),
              generation.unreadBytes(),
              "was truncated or removed before it was read to its end");
    } else if (rewriteIsLoss && rewritten && !generation.isDeleted()) {
      context.report().gap(live, generation.offset());
    } else if (rewriteIsLoss && generation.wentUnwatched()) {
      context.report().unwatched(generation.path(), generation.offset());
    }
    generation.markMissing(context.now());
  }

  /**
   * Forgets the oldest missing generations. They are kept for a while in case their text comes
   * back, and while the whole log is missing, since its disk may only be unmounted.
   */
  public void forgetMissing(@Nullable TrackedGeneration current) {
    long missing = all.stream().filter(TrackedGeneration::isMissing).count();
    if (missing == all.size()) {
      return;
    }
    for (Iterator<TrackedGeneration> oldestFirst = all.iterator(); oldestFirst.hasNext(); ) {
      TrackedGeneration generation = oldestFirst.next();
      if (generation.isMissing()
          && !generation.equals(current)
          && (missing-- > MAX_MISSING
              || context.now() - generation.missingSinceMillis() > KEEP_MISSING_MILLIS)) {
        oldestFirst.remove();
      }
    }
  }

  private static Path folder(Path file) {
    return requireNonNull(file.getParent());
  }
}
