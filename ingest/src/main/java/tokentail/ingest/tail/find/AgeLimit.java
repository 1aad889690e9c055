package tokentail.ingest.tail.find;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** {@code --ignore-older}, which applies only to files of which nothing has been read. */
public record AgeLimit(@Nullable Duration maxAge) {
  public boolean ignores(FileStat unread, long nowMillis) {
    return maxAge != null && unread.modifiedMillis() < nowMillis - maxAge.toMillis();
  }
}
