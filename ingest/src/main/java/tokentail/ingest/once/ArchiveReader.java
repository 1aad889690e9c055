package tokentail.ingest.once;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Observation;
import tokentail.events.PathStatus;
import tokentail.events.PathStatus.Problem;
import tokentail.ingest.compress.ArchiveFormat;
import tokentail.ingest.compress.Compression;
import tokentail.ingest.source.Reporter;
import tokentail.ingest.source.SourceContext;
import tokentail.ingest.tail.StreamLog;

/** Reads the logs of one archive, and says what became of each member. */
final class ArchiveReader {
  /**
   * What the readers of all archives share.
   *
   * @param watcher gives for a file's name what is to see each piece of its text
   */
  record Context(
      SourceContext source,
      Consumer<Observation> events,
      Consumer<PathStatus> statuses,
      Function<String, ObjIntConsumer<byte[]>> watcher,
      ByteBuffer buffer) {}

  final Archive archive;
  private final Context context;
  private final Reporter reporter;
  private final List<MemberLogs.Log> logs;
  private final Allowance text = new Allowance(Allowance.MOST_BYTES);
  private @Nullable IOException failure;

  ArchiveReader(Archive archive, Listing listing, Context context) {
    this.archive = archive;
    this.context = context;
    reporter = context.source().report();
    logs = MemberLogs.of(archive, listing.members());
    failure = listing.failure();
  }

  /** The servers' names, as they would be if nothing else were read. */
  Stream<String> servers() {
    return logs.stream().map(MemberLogs.Log::server).distinct();
  }

  void read(UnaryOperator<String> rename) {
    if (!logs.isEmpty()) {
      try (Entries entries = archive.open();
          TempFile spool = new TempFile()) {
        Contents contents =
            new Contents(entries, spool, logs.stream().flatMap(log -> log.files().stream()));
        for (MemberLogs.Log log : logs) {
          read(contents, withoutCopies(contents, log.files()), rename.apply(log.server()));
          text.throwIfExceeded();
        }
      } catch (IOException e) {
        failure = e;
      }
    }
    if (failure != null || logs.isEmpty()) {
      context
          .statuses()
          .accept(
              new PathStatus(
                  archive.path.toString(),
                  logs.isEmpty() && failure == null ? 0 : 1,
                  0,
                  0,
                  explain()));
    }
  }

  private Problem explain() {
    if (failure == null) {
      reporter.leftOut(archive.path + " is an archive with no file in it: check how it was made");
      return Problem.NO_FILES;
    }
    if (failure instanceof Allowance.Exceeded) {
      reporter.leftOut(tooLarge(archive.path, text.isExceeded()));
      return Problem.TOO_LARGE;
    }
    if (Compression.isDamage(failure)) {
      reporter.damaged(archive.path, 0);
      return Problem.DAMAGED;
    }
    reporter.unreadable(archive.path, failure);
    return Problem.UNREADABLE;
  }

  static String tooLarge(Path archive, boolean partlyRead) {
    return archive
        + " expands past the limit of 8 GiB or 100,000 members, and is "
        + (partlyRead ? "read only that far" : "not read")
        + ": unpack the logs that you need, and give their folder";
  }

  /** Leaves out {@code a.log.1.gz} if {@code a.log.1} is there too, and begins with all of it. */
  private List<Member> withoutCopies(Contents contents, List<Member> files) {
    Map<String, Member> byName =
        files.stream().collect(Collectors.toMap(Member::name, member -> member));
    return files.stream()
        .filter(
            member -> {
              Member original = byName.get(Compression.withoutSuffix(member.name()));
              return original == null
                  || original.equals(member)
                  || !isCopy(contents, member, original);
            })
        .toList();
  }

  private boolean isCopy(Contents contents, Member copy, Member original) {
    if (copy.refusal() != null || original.refusal() != null) {
      return false;
    }
    try {
      contents.keep(copy);
      contents.keep(original);
      try (InputStream one = Compression.textOf(contents.open(copy));
          InputStream other = contents.open(original)) {
        byte[] piece;
        do {
          piece = one.readNBytes(64 << 10);
        } while (piece.length > 0 && Arrays.equals(piece, other.readNBytes(piece.length)));
        return piece.length == 0;
      }
    } catch (IOException e) {
      return false;
    }
  }

  private void read(Contents contents, List<Member> files, String server) {
    StreamLog log =
        new StreamLog(
            context.source(),
            archive.found.memberSettings(context.source().host(), server, files.get(0).name()),
            context.events(),
            context.buffer().array());
    for (int i = 0; i < files.size() && !text.isExceeded(); i++) {
      Member member = files.get(i);
      String file = archive.fileOf(member);
      log.begin(Member.asPath(file), file, member::modifiedMillis);
      Problem problem = read(contents, member, log);
      context.statuses().accept(log.end(i == files.size() - 1 || text.isExceeded(), problem));
    }
  }

  private @Nullable Problem read(Contents contents, Member member, StreamLog log) {
    String file = archive.fileOf(member);
    if (member.refusal() != null) {
      reporter.leftOut(
          "cannot read " + file + " (" + member.refusal() + "): unpack the archive first");
      return Problem.UNREADABLE;
    }
    try {
      BufferedInputStream content = new BufferedInputStream(contents.open(member));
      if (ArchiveFormat.peek(content) != null) {
        reporter.leftOut(
            file
                + " is an archive within an archive, and is not opened: unpack the outer one first");
        return Problem.NESTED_ARCHIVE;
      }
      try (InputStream unpacked = text.meter(Compression.textOf(content))) {
        log.read(unpacked, context.watcher().apply(file));
      }
      return null;
    } catch (Allowance.Exceeded e) {
      return Problem.TOO_LARGE;
    } catch (IOException e) {
      if (!Compression.isDamage(e)) {
        return log.failed(e);
      }
      // If the archive itself is cut, one message about it is enough.
      if (!Compression.isDamage(failure)) {
        reporter.leftOut(
            file + " is damaged, and was read as far as it goes: restore it to get the rest");
      }
      return Problem.DAMAGED;
    }
  }
}
