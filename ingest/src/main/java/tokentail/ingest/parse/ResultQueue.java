package tokentail.ingest.parse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;
import tokentail.events.Request;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.results.Formats;
import tokentail.ingest.parse.results.Result;
import tokentail.ingest.parse.results.Results;
import tokentail.ingest.parse.results.Rewrites;

/** Gives the events of a result document in batches, so that a transaction can end between them. */
final class ResultQueue {
  private static final int BATCH = 5000;

  private final Emitter out;
  final Formats formats;
  private final boolean live;
  private final Rewrites rewrites;
  private @Nullable Results results;
  private @Nullable Result next;
  private String prefix = "";

  /** How many events of the current document were given. After a restart, they are passed over. */
  private long given;

  ResultQueue(Emitter out, ParserSettings settings, JsonNode state) {
    this.out = out;
    live = settings.formats().live();
    formats = new Formats(out.time().dates(), settings.bareUnitSeconds(), live, out::advise);
    rewrites = new Rewrites(state);
    given = Math.max(0, state.path("given").asLong());
  }

  /** Gives a document's first batch, and says whether it had any event. */
  boolean start(String serverPrefix, Json document) {
    return start(serverPrefix, formats.read(document));
  }

  boolean start(String serverPrefix, @Nullable Results found) {
    if (found == null) {
      return false;
    }
    prefix = serverPrefix;
    results = found;
    next = found.next();
    boolean any = next != null;
    for (long i = 0; i < given && next != null; i++) {
      next = found.next();
    }
    giveBatch();
    return any;
  }

  boolean backlogged() {
    return next != null;
  }

  void giveBatch() {
    for (int i = 0; i < BATCH && next != null && results != null; i++, given++) {
      give(prefix, next);
      next = results.next();
    }
    if (next == null) {
      results = null;
      given = 0;
    }
  }

  /** Live traffic is never a rewrite, and may be a gateway's, whose upstreams differ in speed. */
  void give(String serverPrefix, Result result) {
    if (live && result.body() instanceof Request request) {
      out.emit(
          serverPrefix,
          out.here().at(result.timeMillis()),
          result.engine(),
          result.model(),
          null,
          request.asMixed());
    } else if (rewrites.isNew(result)) {
      out.emit(serverPrefix, result);
    }
  }

  void giveAll() {
    while (backlogged()) {
      giveBatch();
    }
  }

  /** The reader has moved to another offset. The document is scanned again when it comes back. */
  void suspend() {
    results = null;
    next = null;
  }

  void newFile() {
    suspend();
    given = 0;
    rewrites.newFile();
  }

  boolean sawResults() {
    return rewrites.sawResults();
  }

  void save(ObjectNode state) {
    rewrites.save(state);
    if (given > 0) {
      state.put("given", given);
    }
  }
}
