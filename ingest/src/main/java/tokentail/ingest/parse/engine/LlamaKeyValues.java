package tokentail.ingest.parse.engine;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.HttpRequest;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Bytes;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;

/**
 * The fields of a line in llama.cpp's log of 2024, which has a text form and a JSON form.
 *
 * <pre>INFO [ function] MESSAGE | tid="1" timestamp=1721900410 id_slot=0</pre>
 */
record LlamaKeyValues(Line message, Json fields) {
  static final JsonPath MESSAGE = JsonPath.of("msg");
  private static final JsonPath THREAD = JsonPath.of("tid");
  private static final JsonPath TIMESTAMP = JsonPath.of("timestamp");
  private static final JsonPath TASK = JsonPath.of("id_task|task_id");
  private static final JsonPath SLOT = JsonPath.of("id_slot|slot_id");
  private static final JsonPath METHOD = JsonPath.of("method");
  private static final JsonPath PATH = JsonPath.of("path");
  private static final JsonPath STATUS = JsonPath.of("status");
  static final List<JsonPath> PATHS =
      List.of(MESSAGE, THREAD, TIMESTAMP, TASK, SLOT, METHOD, PATH, STATUS);
  private static final Schema SCHEMA = Schema.of(PATHS);

  static @Nullable LlamaKeyValues of(Json record) {
    return record.has(MESSAGE) && record.has(THREAD)
        ? new LlamaKeyValues(record.get(MESSAGE).line(), record)
        : null;
  }

  /** Reads what follows the level and the opening bracket. */
  static @Nullable LlamaKeyValues of(Line line) {
    line.skipSpaces();
    int bar = line.skipWord("()") && line.skip("] ") ? line.indexOf(" | tid=", 200) : -1;
    if (bar < 0) {
      return null;
    }
    Line message = line.part(line.at(), bar);
    Map<String, String> members = new LinkedHashMap<>();
    line.moveTo(bar + " |".length());
    while (line.skip(' ') && Bytes.isWord(line.peek())) {
      int keyStart = line.at();
      line.skipWord("");
      String key = line.text(keyStart, line.at());
      int quotes = line.skip('=') && line.peek() == '"' ? 1 : 0;
      int start = line.at();
      boolean whole = quotes == 1 ? line.skipQuoted() : line.skipWord(".+-");
      String value = whole ? line.text(start + quotes, line.at() - quotes) : null;
      if (key != null && value != null && SCHEMA.has(key)) {
        members.putIfAbsent(key, value);
      }
    }
    return new LlamaKeyValues(message, Json.of(members, SCHEMA));
  }

  long timeMillis() {
    return Dates.epoch(fields.get(TIMESTAMP).number());
  }

  /** The task's id, or -1. */
  long task() {
    return fields.has(TASK) ? (long) fields.get(TASK).number() : -1;
  }

  /** The slot's id, or -1. */
  long slot() {
    return fields.has(SLOT) ? (long) fields.get(SLOT).number() : -1;
  }

  @Nullable HttpRequest request() {
    return Http.request(
        Http.method(fields.get(METHOD).line()),
        Http.path(fields.get(PATH).line(), '?'),
        (long) fields.get(STATUS).number(),
        null);
  }
}
