package tokentail.ingest.parse.engine;

import org.jspecify.annotations.Nullable;
import tokentail.events.Field;
import tokentail.events.FieldMap;
import tokentail.events.Request;

/** The requests that are known only from an error. */
final class Requests {
  private Requests() {}

  static Request failed(@Nullable String id) {
    return failed(id, false);
  }

  static Request failed(@Nullable String id, boolean byClient) {
    return Request.of(
        new FieldMap()
            .with(Field.REQUEST_ID, id)
            .with(Field.FAILED, true)
            .with(Field.CLIENT_ERROR, byClient));
  }
}
