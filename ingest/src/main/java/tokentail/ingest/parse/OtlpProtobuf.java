package tokentail.ingest.parse;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.Shape.Part;
import tokentail.ingest.parse.json.Schema;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;

/**
 * Reads the binary form of OpenTelemetry's protocol, which its collector writes to Kafka by
 * default. The numbers are those of the fields in {@code logs.proto} and {@code common.proto}.
 */
final class OtlpProtobuf {
  /** Each takes some hundred bytes of the heap, and may take two of the record. */
  private static final int MOST_FIELDS = 1_000_000;

  /**
   * How a message starts: the heads of a resource's logs, of the resource, of its first attribute
   * and of that one's key. The collector's file exporter puts the message's length before it.
   */
  private static final Pattern START =
      Pattern.compile("(?s)(?:\\x00...)?(?:\\n[\\x80-\\xff]{0,3}[\\x00-\\x7f]){4}[\\w.]+\\x12");

  private final Dates dates;
  private final Schema schema;
  private int fieldCount;

  private OtlpProtobuf(Dates dates, Schema schema) {
    this.dates = dates;
    this.schema = schema;
  }

  static boolean startsFile(byte[] bytes, int from, int to) {
    return START.matcher(new String(bytes, from, Math.min(to - from, 128), ISO_8859_1)).lookingAt();
  }

  /** The envelopes, or null if the bytes are not such a message. */
  static @Nullable List<Envelope> read(byte[] bytes, int from, int to, Dates dates, Schema schema) {
    // The tag of the only field is a line feed, with which a line of text hardly starts.
    if (from == to || bytes[from] != '\n') {
      return null;
    }
    try {
      List<Envelope> found =
          new OtlpProtobuf(dates, schema).logs(ByteString.copyFrom(bytes, from, to - from));
      return found.isEmpty() ? null : found;
    } catch (IOException e) {
      return null;
    }
  }

  private List<Envelope> logs(ByteString data) throws IOException {
    List<Envelope> envelopes = new ArrayList<>();
    for (ByteString resourceLogs : message(data).all(1)) {
      Message resource = message(resourceLogs);
      Map<Part, String> shared = Otlp.parts(pairs(message(resource.last(1)).all(1)), Map.of());
      for (ByteString scope : resource.all(2)) {
        for (ByteString record : message(scope).all(2)) {
          Message fields = message(record);
          if (!fields.all(5).isEmpty()) {
            envelopes.add(Otlp.envelope(record(fields), shared, dates, schema));
          }
        }
      }
    }
    return envelopes;
  }

  private Otlp.LogRecord record(Message record) throws IOException {
    long nanos = record.numbers().getOrDefault(1, 0L);
    Message body = message(record.last(5));
    byte[] text = body.last(body.all(1).isEmpty() ? 7 : 1).toByteArray();
    return new Otlp.LogRecord(
        Dates.epoch((double) (nanos != 0 ? nanos : record.numbers().getOrDefault(11, 0L))),
        pairs(record.all(6)),
        body.all(6).isEmpty() ? new Line(text, 0, text.length, false) : null,
        pairs(message(body.last(6)).all(1)));
  }

  private Map<String, String> pairs(List<ByteString> keyValues) throws IOException {
    Map<String, String> pairs = new HashMap<>();
    for (ByteString keyValue : keyValues) {
      Message pair = message(keyValue);
      String key = pair.last(1).toStringUtf8();
      Message value = message(pair.last(2));
      value.all(1).forEach(text -> pairs.put(key, text.toStringUtf8()));
      value
          .numbers()
          .forEach(
              (kind, bits) ->
                  pairs.put(
                      key,
                      switch (kind) {
                        case 2 -> String.valueOf(bits != 0);
                        case 4 -> String.valueOf(Double.longBitsToDouble(bits));
                        default -> String.valueOf(bits);
                      }));
    }
    return pairs;
  }

  /** One message's fields by their numbers. {@code parts} are strings, or messages not yet read. */
  private record Message(Map<Integer, List<ByteString>> parts, Map<Integer, Long> numbers) {
    List<ByteString> all(int field) {
      return parts.getOrDefault(field, List.of());
    }

    ByteString last(int field) {
      List<ByteString> all = all(field);
      return all.isEmpty() ? ByteString.EMPTY : all.get(all.size() - 1);
    }
  }

  private Message message(ByteString bytes) throws IOException {
    Message message = new Message(new HashMap<>(), new HashMap<>());
    CodedInputStream in = bytes.newCodedInput();
    in.enableAliasing(true);
    for (int tag; (tag = in.readTag()) != 0; ) {
      if (++fieldCount > MOST_FIELDS) {
        throw new IOException("too many fields");
      }
      int field = WireFormat.getTagFieldNumber(tag);
      switch (WireFormat.getTagWireType(tag)) {
        case WireFormat.WIRETYPE_LENGTH_DELIMITED ->
            message.parts().computeIfAbsent(field, any -> new ArrayList<>()).add(in.readBytes());
        case WireFormat.WIRETYPE_VARINT -> message.numbers().put(field, in.readInt64());
        case WireFormat.WIRETYPE_FIXED64 -> message.numbers().put(field, in.readFixed64());
        default -> in.skipField(tag);
      }
    }
    return message;
  }
}
