package tokentail.exporter.labels;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An immutable list of labels. A label with no value is left out, as Prometheus would. */
public final class Labels {
  public static final Labels NONE = new Labels(new String[0]);

  private static final Set<String> OURS = Set.of("host", "server", "engine", "model");

  /** Names and values in turn. */
  @JsonValue private final String[] pairs;

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  private Labels(String[] pairs) {
    this.pairs = pairs;
  }

  public static Labels of(String name, @Nullable String value) {
    return NONE.with(name, value);
  }

  public Labels with(String name, @Nullable String value) {
    if (value == null || value.isEmpty()) {
      return this;
    }
    String[] longer = Arrays.copyOf(pairs, pairs.length + 2);
    longer[pairs.length] = name;
    longer[pairs.length + 1] = value;
    return new Labels(longer);
  }

  public Labels with(Labels more) {
    if (more.pairs.length == 0) {
      return this;
    }
    String[] longer = Arrays.copyOf(pairs, pairs.length + more.pairs.length);
    System.arraycopy(more.pairs, 0, longer, pairs.length, more.pairs.length);
    return new Labels(longer);
  }

  public Labels without(String name) {
    for (int i = 0; i < pairs.length; i += 2) {
      if (pairs[i].equals(name)) {
        String[] shorter = Arrays.copyOf(pairs, pairs.length - 2);
        System.arraycopy(pairs, i + 2, shorter, i, shorter.length - i);
        return new Labels(shorter);
      }
    }
    return this;
  }

  /** The same labels, with one of this name renamed as {@link LabelText} renames reserved ones. */
  public Labels makingRoomFor(String name) {
    for (int i = 0; i < pairs.length; i += 2) {
      if (pairs[i].equals(name)) {
        String[] renamed = pairs.clone();
        do {
          renamed[i] = LabelText.RENAMED + renamed[i];
        } while (get(renamed[i]) != null);
        return new Labels(renamed);
      }
    }
    return this;
  }

  public @Nullable String get(String name) {
    for (int i = 0; i < pairs.length; i += 2) {
      if (pairs[i].equals(name)) {
        return pairs[i + 1];
      }
    }
    return null;
  }

  /** A label that is left out has the value "". */
  public String getOrEmpty(String name) {
    return requireNonNullElse(get(name), "");
  }

  /** Of a server's labels, those that tell it from others whichever engine and model it runs. */
  public Labels withoutEngineAndModel() {
    return without("engine").without("model");
  }

  /** Of a server's labels, those that the user gave to its source. */
  public Map<String, String> ofSource() {
    Map<String, String> own = new LinkedHashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      if (!OURS.contains(pairs[i])) {
        own.put(pairs[i], pairs[i + 1]);
      }
    }
    return own;
  }

  public List<String> names() {
    return column(0);
  }

  public List<String> values() {
    return column(1);
  }

  private List<String> column(int column) {
    return new AbstractList<>() {
      @Override
      public String get(int index) {
        return pairs[2 * index + column];
      }

      @Override
      public int size() {
        return pairs.length / 2;
      }
    };
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Labels labels && Arrays.equals(pairs, labels.pairs);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(pairs);
  }

  /** The labels as Prometheus and OpenMetrics write them: {@code {host="a",server="b"}}. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(256).append('{');
    for (int i = 0; i < pairs.length; i += 2) {
      String value = LabelText.escaped(pairs[i + 1]);
      text.append(i == 0 ? "" : ",").append(pairs[i]).append("=\"").append(value).append('"');
    }
    return text.append('}').toString();
  }
}
