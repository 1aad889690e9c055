package tokentail.exporter.replay;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.Field;
import tokentail.events.FieldSink;
import tokentail.events.FieldSource;

/**
 * A body's fields without their names: numbers in a buffer, and text in a list of words. They are
 * read back in the order in which they were written.
 */
final class PackedFigures {
  private PackedFigures() {}

  /** Packs one body at a time. */
  static final class Writer implements FieldSink {
    final List<@Nullable String> words = new ArrayList<>();
    ByteBuffer numbers = ByteBuffer.allocate(1024);

    void pack(Body body) {
      words.clear();
      numbers.clear();
      body.writeTo(this);
    }

    @Override
    public void text(Field field, @Nullable String value) {
      words.add(value);
    }

    @Override
    public void count(Field field, @Nullable Long value) {
      flag(field, value != null);
      if (value != null) {
        numbers.putLong(value);
      }
    }

    @Override
    public void number(Field field, @Nullable Double value) {
      flag(field, value != null);
      if (value != null) {
        numbers.putDouble(value);
      }
    }

    @Override
    public void flag(Field field, @Nullable Boolean value) {
      numbers.put((byte) (value == null ? -1 : value ? 1 : 0));
    }

    @Override
    public void numbers(Field field, Map<String, Double> values) {
      int needed = 512 + Double.BYTES * values.size();
      if (numbers.remaining() < needed) {
        numbers = ByteBuffer.allocate(numbers.position() + needed).put(numbers.flip());
      }
      numbers.putInt(values.size());
      words.addAll(values.keySet());
      values.values().forEach(numbers::putDouble);
    }

    @Override
    public void texts(Field field, Map<String, String> values) {
      throw new IllegalArgumentException(field + " cannot be packed");
    }
  }

  /** Gives back the fields of one body. */
  record Reader(Iterator<@Nullable String> words, ByteBuffer numbers) implements FieldSource {
    @Override
    public @Nullable String text(Field field) {
      return words.next();
    }

    @Override
    public @Nullable Long count(Field field) {
      return numbers.get() == 0 ? null : numbers.getLong();
    }

    @Override
    public @Nullable Double number(Field field) {
      return numbers.get() == 0 ? null : numbers.getDouble();
    }

    @Override
    public @Nullable Boolean flag(Field field) {
      byte flag = numbers.get();
      return flag < 0 ? null : flag == 1;
    }

    @Override
    public Map<String, Double> numbers(Field field) {
      int size = numbers.getInt();
      Map<String, Double> values = size == 0 ? Map.of() : new LinkedHashMap<>();
      for (int i = 0; i < size; i++) {
        values.put(requireNonNull(words.next()), numbers.getDouble());
      }
      return values;
    }

    @Override
    public Map<String, String> texts(Field field) {
      throw new IllegalArgumentException(field + " cannot be packed");
    }
  }
}
