package tokentail.ingest.parse.own;

import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.ingest.parse.text.Dates;

/**
 * What a format made of a record.
 *
 * @param stamp null if the record has no time, and {@link Dates#NONE} if that cannot be read
 */
record OwnEvent(
    FormatSpec format,
    @Nullable String model,
    @Nullable String worker,
    @Nullable Long stamp,
    Body body) {
  long timeMillis() {
    return stamp == null ? Dates.NONE : stamp;
  }

  boolean hasUnreadTime() {
    return stamp != null && stamp == Dates.NONE;
  }
}
