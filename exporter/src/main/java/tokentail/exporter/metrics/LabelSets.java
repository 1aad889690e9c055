package tokentail.exporter.metrics;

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
final class LabelSets<V> {
  record Entry<V>(Labels labels, V value) {}

  @JsonIgnore private final Map<Labels, V> values = new LinkedHashMap<>();

  LabelSets() {}

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  LabelSets(List<Entry<V>> entries) {
    entries.forEach(entry -> values.put(entry.labels(), entry.value()));
  }

  @JsonValue
  List<Entry<V>> entries() {
    return values.entrySet().stream().map(e -> new Entry<>(e.getKey(), e.getValue())).toList();
  }

  boolean has(Labels labels) {
    return values.containsKey(labels);
  }

  @Nullable V get(Labels labels) {
    return values.get(labels);
  }

  V getOrAdd(Labels labels, Supplier<V> fresh) {
    return values.computeIfAbsent(labels, unused -> fresh.get());
  }

  int size() {
    return values.size();
  }

  /** A view that writes through. */
  Collection<V> values() {
    return values.values();
  }

  void forEach(BiConsumer<Labels, V> action) {
    values.forEach(action);
  }

  void copyFrom(LabelSets<V> other, UnaryOperator<V> copier) {
    other.forEach((labels, value) -> values.put(labels, copier.apply(value)));
  }
}
