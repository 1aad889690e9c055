package tokentail.ingest.parse.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.text.Buffer;
import tokentail.ingest.parse.text.Dates;
import tokentail.ingest.parse.text.Line;

/** A value in a scanned document. Missing keys, null, NaN and infinities are all absent. */
public final class Json {
  private static final int NOWHERE = -1;

  private final Tape tape;
  private final int entry;
  private final Schema schema;

  /**
   * A bit, by id modulo 64, for each key that this object may have. The first search in vain leaves
   * only those of its members. Formats try a hundred keys on a row that has ten, and this answers
   * most of them without a walk along the tape.
   */
  private long memberBits = -1;

  Json(Tape tape, int entry, Schema schema) {
    this.schema = schema;
    this.tape = tape;
    this.entry = entry;
  }

  /** The object that the rest of the line starts with, or null if it is not whole and valid. */
  public static @Nullable Json parse(Line line, Schema schema) {
    if (line.peek() != '{') {
      return null;
    }
    JsonScanner scanner = new JsonScanner(schema);
    for (int at = line.at();
        at < line.end() && scanner.status() == JsonScanner.Status.UNFINISHED; ) {
      at = scanner.scan(line.bytes(), at, line.end());
    }
    return scanner.status() == JsonScanner.Status.DONE ? scanner.document() : null;
  }

  /** An object of strings, for records in other notations. */
  public static Json of(Map<String, String> members, Schema schema) {
    Tape tape = new Tape();
    int root = tape.open(Tape.OBJECT, 0);
    members.forEach(
        (name, value) -> {
          Schema.Key key = schema.key(name);
          if (key != null) {
            byte[] utf8 = value.getBytes(UTF_8);
            tape.addString(key.id(), utf8, utf8.length);
          }
        });
    tape.close(root);
    return new Json(tape, root, schema);
  }

  /** The value at the first of the path's places that has one. */
  public Json get(JsonPath path) {
    for (List<JsonPath.Step> place : path.places) {
      int found = entry;
      Schema inner = schema;
      for (int i = 0; i < place.size() && found != NOWHERE; i++) {
        JsonPath.Step step = place.get(i);
        if (step.index() >= 0) {
          found = element(found, step.index());
        } else {
          Schema.Key key = step.keyIn(inner);
          // Tests run with assertions, so a reader that forgot to list a path fails there.
          assert key != null : step.name() + " is not in the schema";
          found = key == null ? NOWHERE : member(found, key.id());
          inner = key == null ? inner : key.schema();
        }
      }
      if (type(found) != Tape.ABSENT) {
        return new Json(tape, found, inner);
      }
    }
    return new Json(tape, NOWHERE, schema);
  }

  /** What is kept of this value. */
  public Schema schema() {
    return schema;
  }

  public boolean has(JsonPath path) {
    return get(path).exists();
  }

  public boolean exists() {
    return type(entry) != Tape.ABSENT;
  }

  public boolean isString() {
    return type(entry) == Tape.STRING;
  }

  public boolean isTrue() {
    return type(entry) == Tape.TRUE || "true".equalsIgnoreCase(text());
  }

  public boolean isFalse() {
    return type(entry) == Tape.FALSE || "false".equalsIgnoreCase(text());
  }

  /** Whether it is anything but absent, false, zero, an empty string or an empty array. */
  public boolean isSomething() {
    return switch (type(entry)) {
      case Tape.TRUE, Tape.OBJECT -> true;
      case Tape.INTEGER, Tape.DECIMAL -> number() != 0;
      case Tape.STRING, Tape.ARRAY -> tape.next(entry) > tape.firstChild(entry);
      default -> false;
    };
  }

  /** The number, also if it is written as a string, or NaN. */
  public double number() {
    return switch (type(entry)) {
      case Tape.INTEGER -> (double) tape.bits(entry);
      case Tape.DECIMAL -> Double.longBitsToDouble(tape.bits(entry));
      case Tape.STRING -> {
        Line line = line();
        line.skipSpaces();
        double value = line.number();
        line.skipSpaces();
        yield line.isEmpty() ? value : Double.NaN;
      }
      default -> Double.NaN;
    };
  }

  /** A string, or the digits of a whole number. */
  public @Nullable String text() {
    return switch (type(entry)) {
      case Tape.STRING -> new String(tape.string(entry), UTF_8);
      case Tape.INTEGER -> Long.toString(tape.bits(entry));
      case Tape.DECIMAL -> number() % 1 == 0 ? Long.toString((long) number()) : null;
      default -> null;
    };
  }

  /** A string as a line to read, which is empty for any other value. */
  public Line line() {
    byte[] utf8 = type(entry) == Tape.STRING ? tape.string(entry) : new byte[0];
    return new Line(utf8, 0, utf8.length, false);
  }

  /** A string, or an array of bytes as the journal writes one. Null for any other value. */
  public @Nullable Line bytes() {
    if (type(entry) != Tape.ARRAY) {
      return type(entry) == Tape.STRING ? line() : null;
    }
    Buffer text = new Buffer();
    byte[] one = new byte[1];
    for (int at = tape.firstChild(entry), end = tape.next(entry); at < end; at = tape.next(at)) {
      if (tape.type(at) != Tape.INTEGER) {
        // The journal lists the values of a field that an entry has twice.
        return new Json(tape, at, schema).bytes();
      }
      one[0] = (byte) tape.bits(at);
      text.append(one, 0, 1);
    }
    return new Line(text.bytes(), 0, text.size(), false);
  }

  /** A date and time, or a time since the epoch in any unit, or {@link Dates#NONE}. */
  public long time(Dates dates) {
    if (type(entry) == Tape.INTEGER && number() >= 1e17) {
      return tape.bits(entry) / 1_000_000; // A double has too few digits for nanoseconds.
    }
    Line line = line();
    line.skipSpaces();
    long millis = dates.read(line);
    return millis == Dates.NONE ? Dates.epoch(number()) : millis;
  }

  /** The first numbers at the top level of the document, whatever their keys. */
  public Map<String, Double> topLevelNumbers() {
    return Collections.unmodifiableMap(tape.numbers);
  }

  /** The elements of an array, an object by itself, or nothing. */
  public Iterator<Json> items() {
    boolean array = type(entry) == Tape.ARRAY;
    int end = array || type(entry) == Tape.OBJECT ? tape.next(entry) : NOWHERE;
    return new Iterator<>() {
      private int next = array ? tape.firstChild(entry) : entry;

      @Override
      public boolean hasNext() {
        return next < end;
      }

      @Override
      public Json next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        Json item = new Json(tape, next, schema);
        next = tape.next(next);
        return item;
      }
    };
  }

  public long size() {
    long size = 0;
    for (Iterator<Json> items = items(); items.hasNext(); items.next()) {
      size++;
    }
    return size;
  }

  /**
   * Turns parallel arrays of this object into rows: objects with the same keys, and one element of
   * each array. The first array says how many rows there are.
   */
  public Iterator<Json> rows(List<JsonPath> arrays) {
    List<Iterator<Json>> columns = arrays.stream().map(path -> get(path).items()).toList();
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return columns.get(0).hasNext();
      }

      @Override
      public Json next() {
        Tape row = new Tape();
        int root = row.open(Tape.OBJECT, 0);
        for (int i = 0; i < columns.size(); i++) {
          Schema.Key key = schema.key(arrays.get(i).places.get(0).get(0).name());
          if (key != null && (i == 0 || columns.get(i).hasNext())) {
            Json cell = columns.get(i).next();
            row.addCopy(key.id(), cell.tape, cell.entry);
          }
        }
        row.close(root);
        return new Json(row, root, schema);
      }
    };
  }

  private byte type(int at) {
    return at == NOWHERE ? Tape.ABSENT : tape.type(at);
  }

  private int member(int object, int key) {
    if (object == entry && (memberBits & (1L << key)) == 0) {
      return NOWHERE;
    }
    long met = 0;
    int end = tape.type(object) == Tape.OBJECT ? tape.next(object) : NOWHERE;
    for (int at = tape.firstChild(object); at < end; at = tape.next(at)) {
      int id = tape.key(at);
      if (id == key) {
        return at;
      }
      met |= 1L << id;
    }
    memberBits = object == entry ? met : memberBits;
    return NOWHERE;
  }

  private int element(int array, int index) {
    int end = tape.type(array) == Tape.ARRAY ? tape.next(array) : NOWHERE;
    for (int at = tape.firstChild(array), i = 0; at < end; at = tape.next(at), i++) {
      if (i == index) {
        return at;
      }
    }
    return NOWHERE;
  }
}
