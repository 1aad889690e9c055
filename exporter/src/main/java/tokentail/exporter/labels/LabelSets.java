package tokentail.exporter.labels;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Values by their labels, in the order first seen. Saved as a list, since JSON keys are text. */
public final class LabelSets<V> {
  public record Entry<V>(Labels labels, V value) {}

  @JsonIgnore private final Map<Labels, V> values = new LinkedHashMap<>();

  public LabelSets() {}

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  LabelSets(List<Entry<V>> entries) {
    entries.forEach(entry -> values.put(entry.labels(), entry.value()));
  }

  @JsonValue
  public List<Entry<V>> entries() {
    return values.entrySet().stream().map(e -> new Entry<>(e.getKey(), e.getValue())).toList();
  }

  public boolean has(Labels labels) {
    return values.containsKey(labels);
  }

  public @Nullable V get(Labels labels) {
    return values.get(labels);
  }

  public V getOrAdd(Labels labels, Supplier<V> fresh) {
    return values.computeIfAbsent(labels, unused -> fresh.get());
  }

  public int size() {
    return values.size();
  }

  /** A view that writes through. */
  public Collection<V> values() {
    return values.values();
  }

  public void forEach(BiConsumer<Labels, V> action) {
    values.forEach(action);
  }

  public void copyFrom(LabelSets<V> other, UnaryOperator<V> copier) {
    other.forEach((labels, value) -> values.put(labels, copier.apply(value)));
  }
}
