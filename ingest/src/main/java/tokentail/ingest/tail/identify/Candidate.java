package tokentail.ingest.tail.identify;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.compress.ArchiveFormat;
import tokentail.ingest.tail.find.FileStat;

/** A file that may contain a generation of a log. It is opened only if its text is asked for. */
public final class Candidate {
  public final Path path;
  final FileStat stat;

  /** Whether the file is at the log's live path. */
  final boolean live;

  final OpenFiles files;
  private @Nullable Content content;
  private @Nullable Fingerprint head;

  Candidate(OpenFiles files, Path path, FileStat stat, boolean live) {
    this.files = files;
    this.path = path;
    this.stat = stat;
    this.live = live;
  }

  Content content() throws IOException {
    if (content == null) {
      content = Content.open(files, path, stat);
    }
    return content;
  }

  /** Null while the file has no text. */
  @Nullable Fingerprint head() throws IOException {
    if (head == null && stat.size() > 0) {
      head = Fingerprint.ofHead(content());
      content().rest();
    }
    return head;
  }

  /** Whether this is a tar or zip file, which holds other files instead of a log's text. */
  boolean isArchive() throws IOException {
    byte[] start = new byte[ArchiveFormat.SIGNATURE_BYTES];
    try {
      return ArchiveFormat.of(start, content().read(0, start, start.length)) != null;
    } catch (EOFException | ZipException e) {
      return false; // Reading it will report the damage.
    } finally {
      content().rest();
    }
  }

  /** Whether the file begins with all of the generation's known text. */
  boolean continues(Fingerprint known) throws IOException {
    Fingerprint own = head();
    return own != null && own.agreesWith(known) && known.matches(content());
  }

  /** The fingerprint of the whole file. */
  Fingerprint whole() throws IOException {
    return requireNonNull(head()).extend(content(), content().length());
  }

  /**
   * Whether this is a copy that lacks the generation's last bytes: logrotate copied the file, the
   * server added a line, and we read it before the truncation. The fingerprint's end cannot be
   * checked then, and a later log with the same banner would pass too. So the copy must also have
   * been written no more than 5 s after the generation's last change.
   */
  boolean isShortCopyOf(Sighting known) throws IOException {
    Fingerprint own = head();
    return !live
        && own != null
        && !own.marks().isEmpty()
        && own.agreesWith(known.fingerprint())
        && stat.modifiedMillis() <= known.stat().modifiedMillis() + 5_000
        && content().length() < known.fingerprint().length()
        && whole().agreesWith(known.fingerprint());
  }

  /** Hands over the open file, if it was opened. */
  @Nullable Content release() {
    Content released = content;
    content = null;
    return released;
  }

  void close() {
    Content opened = release();
    if (opened != null) {
      opened.close();
    }
  }
}
