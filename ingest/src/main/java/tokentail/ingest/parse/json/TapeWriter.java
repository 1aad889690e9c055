package tokentail.ingest.parse.json;

import org.jspecify.annotations.Nullable;
import tokentail.ingest.parse.text.Checked;

/** Decides which of a document's values go on its tape, and tracks where in it the scanner is. */
final class TapeWriter {
  private static final int DROPPED = -1;
  private static final int MOST_NUMBERS = 2 * Checked.MOST_EXTRAS;
  private static final int LONGEST_NUMBER_KEY = 64;

  /** An open array or object. */
  private static final class Level {
    final @Nullable Level parent;
    final boolean array;
    final int depth;
    int entry = DROPPED;
    boolean summing;
    double sum;
    final Schema schema;

    /** The key that the next value goes under, or null to drop it. */
    Schema.@Nullable Key key;

    Level(@Nullable Level parent, boolean array, Schema schema) {
      this.schema = schema;
      this.parent = parent;
      this.array = array;
      this.depth = parent == null ? 0 : parent.depth + 1;
    }
  }

  final Tape tape = new Tape();
  private Level level;
  private String name = "";

  TapeWriter(Schema schema) {
    level = new Level(null, false, schema);
    level.key = new Schema.Key(0, schema);
  }

  int depth() {
    return level.depth;
  }

  boolean inArray() {
    return level.array;
  }

  boolean wantsKeys() {
    return level.entry != DROPPED;
  }

  boolean wantsNumber() {
    return level.key != null || level.summing || level.depth == 1;
  }

  /** How many bytes of the coming string to keep. */
  int wantedBytes() {
    return level.key == null ? 0 : level.key.schema().stringBytes;
  }

  void key(String name) {
    this.name = name;
    level.key = level.schema.key(name);
  }

  void open(boolean array) {
    Schema.Key key = level.key;
    Level inner = new Level(level, array, key == null ? level.schema : key.schema());
    if (key != null && key.schema().sums && level.array) {
      inner.summing = true;
    } else if (key != null) {
      inner.entry = tape.open(array ? Tape.ARRAY : Tape.OBJECT, key.id());
      inner.key = array ? key : null;
    }
    level = inner;
  }

  void close() {
    Level inner = level;
    level = inner.parent == null ? inner : inner.parent;
    if (inner.summing) {
      decimal(inner.sum);
    } else if (inner.entry != DROPPED) {
      tape.close(inner.entry);
    }
  }

  void string(byte[] utf8, int length) {
    if (level.key != null) {
      tape.addString(level.key.id(), utf8, length);
    }
  }

  /** True, false or absent. An absent element is kept, so that parallel arrays stay in step. */
  void constant(byte type) {
    if (level.key != null && (level.array || type != Tape.ABSENT)) {
      tape.add(type, level.key.id());
    }
  }

  void integer(long value) {
    number((double) value, Tape.INTEGER, value);
  }

  void decimal(double value) {
    if (Double.isFinite(value)) {
      number(value, Tape.DECIMAL, Double.doubleToRawLongBits(value));
    } else {
      constant(Tape.ABSENT);
    }
  }

  private void number(double value, byte type, long bits) {
    level.sum += value;
    if (level.key != null) {
      tape.add(type, level.key.id(), bits);
    }
    if (level.depth == 1
        && tape.numbers.size() < MOST_NUMBERS
        && name.length() <= LONGEST_NUMBER_KEY) {
      tape.numbers.put(name, value);
    }
  }
}
