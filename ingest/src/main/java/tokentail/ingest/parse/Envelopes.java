package tokentail.ingest.parse;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.Shape.Part;
import tokentail.ingest.parse.json.Json;
import tokentail.ingest.parse.json.JsonPath;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;

/** Finds the lines in the JSON that log shippers write. {@link Shape} says where to look. */
public final class Envelopes {
  static final JsonPath LAST_PIECE = JsonPath.of("partial_last");
  static final JsonPath STREAM = JsonPath.of("stream");
  private static final int LONGEST_TAG = 400;

  private Envelopes() {}

  /** What {@link #open} must keep of a record, if the user's own formats are to read its fields. */
  public static Schema schemaFor(ParserSettings settings) {
    return settings.formats().addTo(RecordReader.SCHEMA);
  }

  /**
   * The envelopes in a record, or null if it is a bare line. Only OpenTelemetry puts several in
   * one. They hold no reference to the array.
   *
   * @param zone the zone of stamps that name none
   * @param schema from {@link #schemaFor}
   */
  public static @Nullable List<Envelope> open(
      byte[] record, int from, int to, ZoneId zone, Schema schema) {
    Dates dates = new Dates(zone);
    List<Envelope> binary = OtlpProtobuf.read(record, from, to, dates, schema);
    if (binary != null) {
      return binary;
    }
    Line line = new Line(record, from, to, false);
    while (!line.isEmpty() && line.peek() <= ' ') {
      line.moveTo(line.at() + 1);
    }
    if (line.peek() != '{') {
      return framed(line, dates, schema);
    }
    Json document = Json.parse(line, schema);
    return document == null ? null : in(document, dates);
  }

  /**
   * Whether the bytes start as OpenTelemetry's protobuf does, and so are not to be read as text.
   */
  public static boolean isBinary(byte[] record) {
    return OtlpProtobuf.startsFile(record, 0, record.length);
  }

  static Stream<JsonPath> jsonPaths() {
    return Stream.concat(
        Shape.jsonPaths(), Stream.of(LAST_PIECE, STREAM, Otlp.RESOURCES, Otlp.TRACES));
  }

  static @Nullable List<Envelope> in(Json document, Dates dates) {
    if (document.has(Otlp.RESOURCES) || document.has(Otlp.TRACES)) {
      return Otlp.read(document, dates);
    }
    Envelope one = single(document, dates, Dates.NONE);
    return one == null ? null : List.of(one);
  }

  /** The envelope that a record is, or null. If it has no time, it takes the outer one. */
  static @Nullable Envelope single(Json record, Dates dates, long outerMillis) {
    Shape shape = Shape.of(record);
    return shape == null ? null : of(shape, record, dates, outerMillis, null);
  }

  /**
   * Reads a record that has text before its JSON. The line is not moved.
   *
   * <pre>
   * 2026-03-19T02:16:10+00:00 TAB tag TAB {..}    Fluentd's out_file
   * tag: [1773886570.5, {..}]                     Fluent Bit's file output
   * [[1773886570.5, {}], {..}]                    Fluent Bit's own form, with metadata
   * data: {..}                                    journalctl -o json-sse
   * "a line, as a JSON string"                    the OpenTelemetry collector's raw encoding
   * </pre>
   */
  static @Nullable List<Envelope> framed(Line whole, Dates dates, Schema schema) {
    int end = whole.end();
    while (end > whole.at() && (whole.bytes()[end - 1] & 0xff) <= ' ') {
      end--;
    }
    int last = end > whole.at() ? whole.bytes()[end - 1] : 0;
    if (last == '"' && whole.peek() == '"') {
      return quoted(whole.part(whole.at(), end), schema);
    }
    if (last != '}' && last != ']') {
      return null;
    }
    Line line = whole.part(whole.at(), end);
    if (line.skip("data: ") && line.peek() == '{') {
      Json document = Json.parse(line, schema);
      return document == null ? null : in(document, dates);
    }
    line.moveTo(whole.at());
    return last == '}' ? afterTabs(line, dates, schema) : inArray(line, dates, schema);
  }

  private static @Nullable List<Envelope> quoted(Line line, Schema schema) {
    int start = line.at();
    if (!line.skipQuoted() || !line.isEmpty()) {
      return null;
    }
    String text = new String(line.bytes(), start, line.end() - start, UTF_8);
    Json record = Json.parse(Line.of("{\"log\":" + text + "}"), schema);
    Json body = record == null ? null : Shape.TAGGED.get(Part.LINE, record);
    return record == null || body == null
        ? null
        : List.of(new Envelope(Otlp.TOOL, false, part -> null, Dates.NONE, body.bytes(), record));
  }

  private static @Nullable List<Envelope> afterTabs(Line line, Dates dates, Schema schema) {
    long millis = dates.read(line);
    int start = line.at() + 1;
    boolean tagged = millis != Dates.NONE && line.skip('\t') && line.skipWord(".-/");
    String tag = tagged ? line.text(start, line.at()) : null;
    return tagged && line.skip('\t') ? tagged(line, dates, schema, millis, tag) : null;
  }

  private static @Nullable List<Envelope> inArray(Line line, Dates dates, Schema schema) {
    int start = line.at();
    String tag = line.skipWord(".-/") ? line.text(start, line.at()) : null;
    if ((tag != null && !line.skip(": ")) || !line.skip('[')) {
      return null;
    }
    boolean metadata = line.skip('[');
    long millis = Dates.epoch(line.number());
    int after = metadata ? line.indexOf("}],", LONGEST_TAG) : line.at();
    if (millis == Dates.NONE || after < 0) {
      return null;
    }
    line.moveTo(metadata ? after + 2 : after);
    if (!line.skip(',')) {
      return null;
    }
    line.skipSpaces();
    return tagged(line, dates, schema, millis, tag);
  }

  private static @Nullable List<Envelope> tagged(
      Line line, Dates dates, Schema schema, long millis, @Nullable String tag) {
    Json record = Json.parse(line, schema);
    if (record == null) {
      return null;
    }
    Shape shape = Shape.of(record);
    return List.of(
        of(shape != null && shape.sure() ? shape : Shape.TAGGED, record, dates, millis, tag));
  }

  private static Envelope of(
      Shape shape, Json record, Dates dates, long outerMillis, @Nullable String tag) {
    Json time = shape.get(Part.TIME, record);
    long millis = time == null ? Dates.NONE : time.time(dates);
    Json line = shape.get(Part.LINE, record);
    return new Envelope(
        shape.tool(),
        shape.sure(),
        part -> {
          Json value = shape.get(part, record);
          String text = value == null ? null : value.text();
          if (text == null && part == Part.PARTIAL && value != null && value.isTrue()) {
            return "true";
          }
          return text == null && part == Part.TAG ? tag : text;
        },
        millis == Dates.NONE ? outerMillis : millis,
        line == null ? null : line.bytes(),
        record);
  }
}
