package tokentail.ingest.parse;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.Shape.Part;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;

/** Reads the JSON form of OpenTelemetry's protocol, where one object holds many lines. */
final class Otlp {
  static final String TOOL = "OpenTelemetry";
  private static final JsonPath KEY = JsonPath.of("key");
  private static final JsonPath VALUE =
      JsonPath.of(
          "value.stringValue|value.intValue|value.doubleValue|value.boolValue"
              + "|value.arrayValue.values.0.stringValue",
          JsonPath.Keep.MESSAGE);
  private static final JsonPath ATTRIBUTES = pairsAt("attributes");
  private static final JsonPath RESOURCE = pairsAt("resource.attributes");
  private static final JsonPath FIELDS = pairsAt("body.kvlistValue.values");
  private static final JsonPath BODY = JsonPath.of("body.stringValue", JsonPath.Keep.MESSAGE);
  private static final JsonPath TIME = JsonPath.of("timeUnixNano");
  private static final JsonPath OBSERVED = JsonPath.of("observedTimeUnixNano");
  private static final JsonPath RECORDS =
      JsonPath.of("logRecords").limitedTo(List.of(ATTRIBUTES, FIELDS, BODY, TIME, OBSERVED));
  private static final JsonPath SCOPES = JsonPath.of("scopeLogs").limitedTo(List.of(RECORDS));
  static final JsonPath RESOURCES =
      JsonPath.of("resourceLogs").limitedTo(List.of(RESOURCE, SCOPES));

  private static final JsonPath START = JsonPath.of("startTimeUnixNano");
  private static final JsonPath END = JsonPath.of("endTimeUnixNano");
  private static final JsonPath STATUS = JsonPath.of("status.code");
  private static final JsonPath SPANS =
      JsonPath.of("spans").limitedTo(List.of(ATTRIBUTES, START, END, STATUS));
  private static final JsonPath SPAN_SCOPES = JsonPath.of("scopeSpans").limitedTo(List.of(SPANS));
  static final JsonPath TRACES =
      JsonPath.of("resourceSpans").limitedTo(List.of(RESOURCE, SPAN_SCOPES));
  private static final Set<String> ERROR = Set.of("2", "STATUS_CODE_ERROR");

  /** One log record, in either encoding. Its body is a {@code text}, or else {@code fields}. */
  record LogRecord(
      long timeMillis,
      Map<String, String> attributes,
      @Nullable Line text,
      Map<String, String> fields) {}

  private Otlp() {}

  static List<Envelope> read(Json document, Dates dates) {
    List<Envelope> envelopes = new ArrayList<>();
    for (Json resource : each(document, RESOURCES)) {
      Map<Part, String> shared = parts(pairs(resource, RESOURCE), Map.of());
      for (Json scope : each(resource, SCOPES)) {
        for (Json record : each(scope, RECORDS)) {
          long time = record.get(TIME).time(dates);
          LogRecord read =
              new LogRecord(
                  time == Dates.NONE ? record.get(OBSERVED).time(dates) : time,
                  pairs(record, ATTRIBUTES),
                  record.get(BODY).bytes(),
                  pairs(record, FIELDS));
          envelopes.add(envelope(read, shared, dates, document.schema()));
        }
      }
    }
    for (Json resource : each(document, TRACES)) {
      Map<Part, String> shared = parts(pairs(resource, RESOURCE), Map.of());
      for (Json scope : each(resource, SPAN_SCOPES)) {
        for (Json span : each(scope, SPANS)) {
          envelopes.add(envelope(ofSpan(span, dates), shared, dates, document.schema()));
        }
      }
    }
    return envelopes;
  }

  /** A span as a record whose fields are its attributes, its times and whether it failed. */
  private static LogRecord ofSpan(Json span, Dates dates) {
    long end = span.get(END).time(dates);
    Map<String, String> fields = new HashMap<>();
    fields.put("start_time", Long.toString(span.get(START).time(dates)));
    fields.put("end_time", Long.toString(end));
    if (ERROR.contains(String.valueOf(span.get(STATUS).text()))) {
      fields.put("failed", "true");
    }
    return new LogRecord(end, pairs(span, ATTRIBUTES), null, fields);
  }

  static Envelope envelope(LogRecord record, Map<Part, String> shared, Dates dates, Schema schema) {
    Map<Part, String> parts = parts(record.attributes(), shared);
    Map<String, String> fields = new HashMap<>(record.attributes());
    fields.putAll(record.fields());
    Json flat = Json.of(fields, schema);
    // The journald receiver's body is the journal's entry.
    Envelope entry =
        fields.containsKey("MESSAGE") ? Envelopes.single(flat, dates, record.timeMillis()) : null;
    return entry != null
        ? entry
        : new Envelope(TOOL, true, parts::get, record.timeMillis(), record.text(), flat);
  }

  static Map<Part, String> parts(Map<String, String> attributes, Map<Part, String> shared) {
    Map<Part, String> parts = new EnumMap<>(Part.class);
    parts.putAll(shared);
    attributes.forEach(
        (name, value) -> {
          Part part = Shape.ATTRIBUTES.get(name);
          // In a pod, host.name is the pod's; and a path says more than a file's name.
          boolean better = name.startsWith("k8s.") || name.endsWith(".path");
          if (part != null && (better || !parts.containsKey(part))) {
            parts.put(part, value);
          }
        });
    return parts;
  }

  private static Map<String, String> pairs(Json holder, JsonPath path) {
    Map<String, String> pairs = new HashMap<>();
    for (Json pair : each(holder, path)) {
      String key = pair.get(KEY).text();
      Json value = pair.get(VALUE);
      String text = value.text();
      if (key != null && text != null) {
        pairs.put(key, text);
      } else if (key != null && value.exists()) {
        boolean flag = value.isTrue() || value.isFalse();
        pairs.put(key, flag ? String.valueOf(value.isTrue()) : String.valueOf(value.number()));
      }
    }
    return pairs;
  }

  private static Iterable<Json> each(Json holder, JsonPath path) {
    return () -> holder.get(path).items();
  }

  private static JsonPath pairsAt(String place) {
    return JsonPath.of(place).limitedTo(List.of(KEY, VALUE));
  }
}
