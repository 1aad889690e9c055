package tokentail.ingest.parse.results;

import org.jspecify.annotations.Nullable;
import tokentail.events.Body;

/**
 * An event of a result file.
 *
 * @param timeMillis {@code Dates.NONE} if the file gives no time
 * @param identity the checksum by which it is known again when the file is rewritten
 */
public record Result(
    @Nullable String engine, @Nullable String model, long timeMillis, Body body, int identity) {

  /** The identity that covers every field that one can. */
  public static int identityOf(
      @Nullable String engine, @Nullable String model, long timeMillis, Body body) {
    return Identity.of(engine, model, timeMillis, body, Identity.ANY_FIELD);
  }
}
