package tokentail.ingest.tail.find;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What one {@code stat} says of a file. The key (device and inode) is only ever a hint: inodes are
 * reused at once, and devices are renumbered. It is stored as JSON in positions, so its components'
 * names must stay.
 */
public record FileStat(String key, long size, long modifiedNanos) {
  static FileStat of(BasicFileAttributes attributes) {
    return new FileStat(
        String.valueOf(attributes.fileKey()),
        attributes.size(),
        attributes.lastModifiedTime().to(TimeUnit.NANOSECONDS));
  }

  /** Null if there is no regular file at the path. */
  public static @Nullable FileStat of(Path path) throws IOException {
    try {
      BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
      return attributes.isRegularFile() ? of(attributes) : null;
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  public long modifiedMillis() {
    return modifiedNanos / 1_000_000;
  }
}
