package tokentail.cli.broker;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import tokentail.events.Failure;

/**
 * The embedded broker's folder: {@code format}, Kafka's own files in {@code kafka}, the last {@code
 * port}, the {@link Login}'s {@code password} and {@code kcat.conf}, the {@code sizes} of the
 * {@link Segments}, and a {@code lock} whose first byte is held by the process that runs the broker
 * and whose second is held while the broker takes requests. Locks die with their process, so none
 * goes stale.
 */
final class DataDir implements Closeable {
  private static final String FORMAT = "1";

  static final Set<String> OWN_FILES =
      Set.of("format", "kafka", "port", "password", "kcat.conf", "sizes", "lock");

  private final Path path;
  private final FileChannel locks;

  DataDir(Path path) throws IOException {
    this.path = path;
    Files.createDirectories(path);
    String format = read("format");
    if (format.isEmpty()) {
      Files.writeString(path.resolve("format"), FORMAT + "\n");
    } else if (!format.equals(FORMAT)) {
      throw new Failure(
          path + " was written by a later tokentail: upgrade, or give another --data-dir");
    }
    restrict(Files.createDirectories(kafka()));
    try (Stream<Path> files = Files.list(path)) {
      // A folder that holds other things too, such as a home, is not ours to close.
      if (files.allMatch(file -> OWN_FILES.contains(file.getFileName().toString()))) {
        restrict(path);
      }
    }
    locks = FileChannel.open(path.resolve("lock"), CREATE, WRITE);
  }

  /**
   * A volume may belong to root and be shared through a group, and then only root can change it.
   */
  private static void restrict(Path folder) {
    try {
      Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
    } catch (IOException e) {
      LoggerFactory.getLogger(DataDir.class).debug("{} keeps its permissions", folder, e);
    }
  }

  Segments segments() {
    return new Segments(kafka(), path.resolve("sizes"));
  }

  /** Only the process that runs the broker may ask before the broker is announced. */
  Login login() throws IOException {
    if (read("password").isEmpty()) {
      writeSecret(path.resolve("password"), Login.random().password());
    }
    return new Login(read("password"));
  }

  /** It exists while the broker asks its clients for the password. */
  Path kcatConfig() {
    return path.resolve("kcat.conf");
  }

  void writeSecret(Path file, String text) throws IOException {
    Files.deleteIfExists(file);
    Files.createFile(
        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    Files.writeString(file, text);
  }

  Path kafka() {
    return path.resolve("kafka");
  }

  boolean tryToOwn() throws IOException {
    return locks.tryLock(0, 1, false) != null;
  }

  void announce(int port) throws IOException {
    if (port != lastPort()) {
      Files.writeString(path.resolve("port"), port + "\n");
    }
    FileLock unused = locks.lock(1, 1, false);
  }

  boolean isAnnounced() throws IOException {
    try (FileLock probe = locks.tryLock(1, 1, false)) {
      return probe == null;
    }
  }

  /** The port that the broker last had, or 0. */
  int lastPort() throws IOException {
    String port = read("port");
    return port.matches("[0-9]{1,5}") ? Integer.parseInt(port) : 0;
  }

  long freeBytes() {
    return path.toFile().getUsableSpace();
  }

  private String read(String name) throws IOException {
    Path file = path.resolve(name);
    return Files.exists(file) ? Files.readString(file).strip() : "";
  }

  @Override
  public void close() throws IOException {
    locks.close();
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
