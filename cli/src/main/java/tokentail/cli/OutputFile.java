package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Failure;

/**
 * Where an {@code --output} option leads. A file is written as a draft, and replaced only when that
 * is whole. Standard output, pipes and devices get the bytes as they come.
 */
final class OutputFile {
  private static final int MAX_LINKS = 40;

  /** Writes everything, or throws. */
  @FunctionalInterface
  interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  private OutputFile() {}

  static boolean isStdout(@Nullable Path path) {
    return path == null || path.toString().equals("-");
  }

  /** The format that a file's extension names, such as HTML for {@code night.html}. */
  static <F extends Enum<F>> F formatOf(@Nullable Path path, F otherwise) {
    String extension =
        path == null ? "" : path.toString().replaceFirst("^.*\\.|.*", "").toUpperCase(Locale.ROOT);
    String name = Map.of("HTM", "HTML", "MD", "MARKDOWN").getOrDefault(extension, extension);
    return Stream.of(otherwise.getDeclaringClass().getEnumConstants())
        .filter(format -> format.name().equals(name))
        .findFirst()
        .orElse(otherwise);
  }

  /** If the text goes to a file, its verdict is printed too. */
  static void writeWithVerdict(
      @Nullable Path path, OutputStream stdout, String text, String verdict) {
    write(path, stdout, out -> out.write(text.getBytes(UTF_8)));
    if (!isStdout(path) && Files.isRegularFile(requireNonNull(path)) && !path.startsWith("/dev")) {
      write(
          null,
          stdout,
          out -> out.write((verdict + "\nThe rest is in " + path + "\n").getBytes(UTF_8)));
    }
  }

  /** A reader that leaves early, such as {@code head}, is no failure. */
  static void write(@Nullable Path path, OutputStream stdout, Content content) {
    try {
      if (path == null || isStdout(path)) {
        fill(stdout, content);
        return;
      }
      Path file = fileBehind(path);
      if (file == null) {
        fill(Files.newOutputStream(path, APPEND), content);
      } else {
        replace(file, content);
      }
    } catch (IOException e) {
      if (!Failure.reason(e).contains("broken pipe")) {
        throw new Failure(
            "cannot write to %s (%s): choose another place with --output"
                .formatted(isStdout(path) ? "standard output" : path, Failure.reason(e)),
            e);
      }
    }
  }

  /**
   * The file at the end of any symlinks, which need not exist, or null for a stream. {@code
   * /dev/stdout} is a stream even if it leads to a file, since the shell holds that file open.
   */
  private static @Nullable Path fileBehind(Path path) throws IOException {
    Path file = path.toAbsolutePath();
    for (int links = 0; links < MAX_LINKS; links++) {
      Path folder = file.resolveSibling(".").toRealPath();
      if (folder.startsWith("/proc") || folder.startsWith("/dev/fd")) {
        return null;
      }
      if (!Files.isSymbolicLink(file)) {
        return Files.isRegularFile(file) || !Files.exists(file) ? file : null;
      }
      file = folder.resolve(Files.readSymbolicLink(file));
    }
    return null;
  }

  private static void fill(OutputStream stream, Content content) throws IOException {
    try (OutputStream out = new BufferedOutputStream(stream, 256 << 10)) {
      content.writeTo(out);
    }
  }

  private static void replace(Path file, Content content) throws IOException {
    boolean exists = Files.exists(file);
    if (exists && !Files.isWritable(file)) {
      throw new AccessDeniedException(file.toString());
    }
    Path draft =
        exists && !Files.isWritable(file.resolveSibling("."))
            ? Files.createTempFile("tokentail", ".tmp")
            : file.resolveSibling(".tokentail-" + UUID.randomUUID() + ".tmp");
    // First, since a signal may end the JVM at any moment without unwinding this thread.
    draft.toFile().deleteOnExit();
    if (Files.notExists(draft)) {
      Files.createFile(draft);
    }
    try {
      boolean renames = !exists || takeAccess(draft, file);
      fill(Files.newOutputStream(draft, WRITE), content);
      if (!renames || !rename(draft, file)) {
        try (InputStream whole = Files.newInputStream(draft)) {
          fill(Files.newOutputStream(file), whole::transferTo);
        }
      }
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** Gives the draft the file's mode and owners, and returns whether we were allowed to. */
  private static boolean takeAccess(Path draft, Path file) throws IOException {
    PosixFileAttributes old = Files.readAttributes(file, PosixFileAttributes.class);
    PosixFileAttributeView view = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
    try {
      view.setPermissions(old.permissions());
      view.setGroup(old.group());
      view.setOwner(old.owner());
      return true;
    } catch (FileSystemException e) {
      return false;
    }
  }

  /** Returns false if the file cannot be renamed over, as when it is mounted into a container. */
  private static boolean rename(Path draft, Path file) throws IOException {
    try (FileChannel written = FileChannel.open(draft, WRITE)) {
      written.force(false);
    }
    try {
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      return true;
    } catch (FileSystemException e) {
      return false;
    }
  }
}
