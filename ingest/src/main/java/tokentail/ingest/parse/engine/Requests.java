package tokentail.ingest.parse.engine;

import org.jspecify.annotations.Nullable;
import tokentail.events.Request;

/** The requests that are known only from an error. */
final class Requests {
  private Requests() {}

  static Request failed(@Nullable String id) {
    return new Request(
        id, null, null, null, null, null, null, null, null, null, true, null, null, null);
  }
}
