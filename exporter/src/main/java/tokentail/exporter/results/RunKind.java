package tokentail.exporter.results;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.events.Observation;
import tokentail.events.Request;
import tokentail.exporter.labels.LabelText;
import tokentail.exporter.labels.Labels;

/**
 * What like runs share, beside their source.
 *
 * @param traits those of {@link #TRAITS} that are known, in that order
 */
public record RunKind(@JsonAnyGetter Map<String, String> traits) {
  public static final List<String> TRAITS =
      List.of("engine", "model", "tool", "tag", "workload", "concurrency", "request_rate");

  static final RunKind UNKNOWN = new RunKind(Map.of());

  public static RunKind of(Function<String, @Nullable String> trait) {
    Map<String, String> traits = new LinkedHashMap<>();
    for (String name : TRAITS) {
      String value = trait.apply(name);
      if (value != null && !value.isEmpty()) {
        traits.put(name, value);
      }
    }
    return new RunKind(traits);
  }

  /** The kind of a run or of a row. */
  static RunKind of(Observation event) {
    Map<String, @Nullable Object> all = new HashMap<>();
    all.put("engine", event.engine());
    all.put("model", event.model());
    if (event.body() instanceof Benchmark run) {
      all.put("tool", run.tool());
      all.put("tag", run.tag());
      all.put("workload", run.workload());
      all.put("concurrency", run.concurrency());
      all.put(
          "request_rate", run.requestRate() == null ? null : LabelText.number(run.requestRate()));
    } else if (event.body() instanceof Request row) {
      all.put("tag", row.tag());
      all.put("workload", row.workload());
      all.put("concurrency", row.concurrency());
    }
    return of(name -> LabelText.value(Objects.toString(all.get(name), "")));
  }

  public @Nullable String get(String trait) {
    return traits.get(trait);
  }

  public RunKind without(Collection<String> names) {
    return of(name -> names.contains(name) ? null : get(name));
  }

  public RunKind with(Labels more) {
    return of(name -> more.get(name) != null ? more.get(name) : get(name));
  }

  Labels asLabels() {
    Labels labels = Labels.NONE;
    for (Map.Entry<String, String> trait : traits.entrySet()) {
      labels = labels.with(trait.getKey(), trait.getValue());
    }
    return labels;
  }

  RunKind with(String trait, @Nullable String value) {
    return of(name -> name.equals(trait) ? value : get(name));
  }

  /** Whether its concurrency or its request rate is known. */
  public boolean hasLoad() {
    return traits.containsKey("concurrency") || traits.containsKey("request_rate");
  }

  /**
   * The kind without the parts of its workload that were measured, such as {@code out~128}, and not
   * asked for.
   */
  public RunKind asAsked() {
    return with(
        "workload",
        requireNonNullElse(get("workload"), "")
            .replaceAll("\\b(?:in|out|load)~\\d+ ?", "")
            .strip());
  }

  /** Whether a run of this kind is the summary of rows that came before it in its file. */
  public boolean owns(RunKind rows) {
    return traits.entrySet().containsAll(rows.traits.entrySet());
  }

  /** Such as "nightly, sharegpt, concurrency 8". */
  public String inWords() {
    return Stream.of("model", "tool", "tag", "workload", "concurrency", "request_rate")
        .filter(traits::containsKey)
        .map(
            name ->
                name.equals("concurrency")
                    ? "concurrency " + get(name)
                    : name.equals("request_rate") ? get(name) + " requests/s" : get(name))
        .distinct()
        .collect(Collectors.joining(", "));
  }
}
