package tokentail.exporter.fleet;

import static java.util.Objects.requireNonNullElse;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import tokentail.events.Observation;
import tokentail.events.Request;
import tokentail.exporter.labels.LabelSets;
import tokentail.exporter.labels.LabelText;
import tokentail.exporter.labels.Labels;

/**
 * The labels that a format takes from each request, such as {@code tenant}. They split the request
 * counters and histograms only. The server and its detector stay one, so that failures which are
 * spread over many values still add up to an incident.
 */
final class RequestLabels {
  private RequestLabels() {}

  /** A label of the source's wins over one of the same name. */
  static Labels of(Request request, Observation event, Limits limits) {
    Labels labels = Labels.NONE;
    if (request.labels().isEmpty()) {
      return labels;
    }
    Labels source = limits.sourceLabels(event);
    for (Map.Entry<String, String> label : request.labels().entrySet()) {
      String name = LabelText.name(label.getKey());
      if (labels.names().size() < Request.MOST_LABELS
          && source.get(name) == null
          && labels.get(name) == null) {
        labels = labels.with(name, limits.text(label.getValue(), event));
      }
    }
    return labels;
  }

  /** Each label is bounded by itself, so that a flood of tenants leaves the upstreams apart. */
  static Labels bounded(Labels own, LabelSets<?> known, Observation event, Limits limits) {
    Labels bounded = Labels.NONE;
    for (String name : own.names()) {
      Set<String> values = new HashSet<>();
      known.forEach((set, unused) -> values.add(requireNonNullElse(set.get(name), Limits.OTHER)));
      values.remove(Limits.OTHER);
      String value = own.get(name);
      bounded =
          bounded.with(
              name,
              values.contains(value) || limits.admitsValue(values.size(), event)
                  ? value
                  : Limits.OTHER);
    }
    return bounded;
  }

  static Labels allOther(Labels own) {
    Labels other = Labels.NONE;
    for (String name : own.names()) {
      other = other.with(name, Limits.OTHER);
    }
    return other;
  }
}
