package tokentail.ingest.parse.own;

import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.Field;
import tokentail.events.FieldMap;
import tokentail.events.Request;
import tokentail.ingest.parse.results.Result;
import tokentail.ingest.parse.text.Dates;

/**
 * What a format made of a record.
 *
 * @param stamp null if the record has no time, and {@link Dates#NONE} if that cannot be read
 * @param finishReason as it was read. A failed request has none, but the identity of its row covers
 *     it
 */
record OwnEvent(
    FormatSpec format,
    @Nullable String model,
    @Nullable String worker,
    @Nullable Long stamp,
    Body body,
    @Nullable String finishReason) {
  /** The event as a row of a result file. */
  Result asResult() {
    Body identified = Request.of(FieldMap.of(body).with(Field.FINISH_REASON, finishReason));
    return new Result(
        format.engine(),
        model,
        timeMillis(),
        body,
        Result.identityOf(format.engine(), model, timeMillis(), identified));
  }

  long timeMillis() {
    return stamp == null ? Dates.NONE : stamp;
  }

  boolean hasUnreadTime() {
    return stamp != null && stamp == Dates.NONE;
  }
}
