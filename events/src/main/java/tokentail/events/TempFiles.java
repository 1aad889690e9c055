package tokentail.events;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Where large temporary data goes. {@code /tmp} is often small, and held in memory. */
public final class TempFiles {
  private static final long ENOUGH_BYTES = 1L << 30;

  private TempFiles() {}

  /** A new file. On Unix it has no name from the start, so not even kill -9 leaves it behind. */
  public static FileChannel open() throws IOException {
    return FileChannel.open(
        Files.createTempFile(folder(), "tokentail", ".tmp"), READ, WRITE, DELETE_ON_CLOSE);
  }

  /** The message for any such file that cannot be used. */
  public static Failure failure(IOException error) {
    return new Failure(
        "cannot use a temporary file in %s (%s): free some space there, or name another folder with JAVA_OPTS=-Djava.io.tmpdir=DIR"
            .formatted(folder(), Failure.reason(error)),
        error);
  }

  /** Java's temporary folder, unless it is short of room and another usual place has more. */
  private static Path folder() {
    Path usual = Path.of(System.getProperty("java.io.tmpdir"));
    if (room(usual) >= ENOUGH_BYTES) {
      return usual;
    }
    return Stream.of(usual, Path.of("/var/tmp"), Path.of(System.getProperty("user.home")))
        .max(Comparator.comparingLong(TempFiles::room))
        .orElseThrow();
  }

  private static long room(Path folder) {
    return Files.isWritable(folder) ? folder.toFile().getUsableSpace() : 0;
  }
}
