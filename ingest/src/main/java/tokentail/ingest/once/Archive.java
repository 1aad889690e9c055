package tokentail.ingest.once;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.compress.ArchiveFormat;
import tokentail.ingest.tail.find.Found;

/** A tar or zip file, or the copy of one that came through a pipe. */
final class Archive implements AutoCloseable {
  final Path path;

  /** The way to the archive, which gives its servers their labels, model and zone. */
  final Found found;

  private final @Nullable TempFile copy;
  private @Nullable FileChannel channel;

  Archive(Path path, Found found, @Nullable TempFile copy) {
    this.path = path;
    this.found = found;
    this.copy = copy;
  }

  /** Starts a pass. Only one is open at a time. */
  Entries open() throws IOException {
    if (channel == null) {
      channel = copy == null ? FileChannel.open(path) : copy.channel();
    }
    ArchiveFormat format =
        ArchiveFormat.peek(new BufferedInputStream(Channels.newInputStream(channel.position(0))));
    if (format == null) {
      throw new IOException("it changed while it was read");
    }
    return Entries.of(channel, format);
  }

  long size() {
    return copy == null ? path.toFile().length() : copy.size();
  }

  /** How far the pass has come, from 0 to 1. */
  double share() {
    try {
      return channel == null
          ? 0
          : Math.min(1, (double) channel.position() / Math.max(1, channel.size()));
    } catch (IOException e) {
      return 0;
    }
  }

  /** What events call a member. */
  String fileOf(Member member) {
    return path + "/" + member.name();
  }

  /** Gives back the file's descriptor until the next pass. */
  void rest() {
    if (copy == null) {
      IOUtils.closeQuietly(channel);
      channel = null;
    }
  }

  @Override
  public void close() {
    rest();
    if (copy != null) {
      copy.close();
    }
  }
}
