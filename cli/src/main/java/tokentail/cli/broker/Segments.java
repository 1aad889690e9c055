package tokentail.cli.broker;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.storage.internals.checkpoint.CleanShutdownFileHandler;
import org.apache.kafka.storage.internals.checkpoint.OffsetCheckpointFile;
import org.apache.kafka.storage.internals.log.LogDirFailureChannel;

/**
 * Tells whether the broker's files are as it left them. After a clean stop Kafka trusts them, so it
 * would not notice a segment whose end has been cut off since.
 */
final class Segments {
  private final Path kafka;
  private final Path sizes;

  /** {@code sizes} is the file in which it notes their sizes. */
  Segments(Path kafka, Path sizes) {
    this.kafka = kafka;
    this.sizes = sizes;
  }

  /** Call it after a clean stop. */
  void seal() throws IOException {
    Files.writeString(sizes, list());
  }

  /**
   * Call it before a start. If it returns false, Kafka checks its last segments as after a crash.
   */
  boolean unseal() throws IOException {
    boolean whole =
        list().isEmpty() || (Files.exists(sizes) && Files.readString(sizes).equals(list()));
    Files.deleteIfExists(sizes);
    if (!whole) {
      Files.deleteIfExists(kafka.resolve(CleanShutdownFileHandler.CLEAN_SHUTDOWN_FILE_NAME));
    }
    return whole;
  }

  /** The offset before which compaction has removed a partition's earlier values. */
  long compactedBefore(TopicPartition partition) {
    try {
      var file =
          new OffsetCheckpointFile(
              kafka.resolve("cleaner-offset-checkpoint").toFile(), new LogDirFailureChannel(1));
      return file.read().getOrDefault(partition, 0L);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String list() throws IOException {
    try (Stream<Path> files = Files.walk(kafka, 2)) {
      return files
          .filter(file -> file.toString().endsWith(".log"))
          .sorted()
          .map(file -> kafka.relativize(file) + " " + file.toFile().length() + "\n")
          .collect(Collectors.joining());
    }
  }
}
