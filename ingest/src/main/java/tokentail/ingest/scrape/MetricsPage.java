package tokentail.ingest.scrape;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;
import tokentail.events.Scrape;
import tokentail.events.text.Urls;

/**
 * The figures of one page in Prometheus' text format, such as {@code
 * vllm:num_requests_running{engine="0",model_name="m"} 4.0}.
 *
 * @param workers by the worker's name, or "" for the whole server. Their figures are by the key of
 *     a {@link Signal}, or for a histogram by keys such as {@code ttft:0.5} and {@code ttft:sum}
 */
record MetricsPage(
    EngineKind engine, @Nullable String model, Map<String, Map<String, Double>> workers) {
  private static final int MOST_WORKERS = 256;
  private static final int MOST_FIGURES = 500;
  private static final int LONGEST_MODEL = 512;

  /** Takes a page line by line. */
  static final class Lines {
    private final Map<String, Map<String, Double>> workers = new TreeMap<>();

    /** By worker, the first rank seen. The ranks of one worker all tell of the same requests. */
    private final Map<String, String> ranks = new HashMap<>();

    private @Nullable EngineKind engine;
    private @Nullable String model;

    void add(String line) {
      int brace = line.indexOf('{');
      int nameEnd = brace >= 0 ? brace : line.indexOf(' ');
      int labelsEnd = brace >= 0 ? line.lastIndexOf('}') + 1 : nameEnd;
      if (nameEnd <= 0 || labelsEnd < nameEnd || line.charAt(0) == '#') {
        return;
      }
      String name = line.substring(0, nameEnd).replace(':', '_');
      engine = engine == null ? EngineSeries.engineOf(name) : engine;
      for (EngineSeries.Meaning meaning : EngineSeries.of(name)) {
        String labels = line.substring(nameEnd, labelsEnd);
        double value = number(line.substring(labelsEnd).strip().split(" ", 2)[0]);
        // SGLang repeats a gauge for each priority, beside its total.
        if (value >= 0
            && Double.isFinite(value)
            && meaning.labels().test(labels)
            && (label(labels, "priority").isEmpty()
                || (meaning.signal() != Signal.RUNNING && meaning.signal() != Signal.QUEUED))) {
          add(meaning, labels, value);
        }
      }
    }

    private void add(EngineSeries.Meaning meaning, String labels, double value) {
      if (model == null) {
        String named = label(labels, "model_name");
        model =
            named.isEmpty() || named.length() > LONGEST_MODEL
                ? null
                : Urls.withoutCredentials(named);
      }
      String worker = workerOf(labels);
      String rank = label(labels, "pp_rank") + label(labels, "tp_rank");
      if ((workers.size() >= MOST_WORKERS && !workers.containsKey(worker))
          || (!rank.isEmpty() && !ranks.computeIfAbsent(worker, unused -> rank).equals(rank))) {
        return;
      }
      Map<String, Double> figures = workers.computeIfAbsent(worker, unused -> new HashMap<>());
      Signal signal = meaning.signal();
      String bound = signal == null ? label(labels, "le") : "";
      String key =
          signal != null
              ? signal.key
              : requireNonNull(meaning.latency()).prefix()
                  + (bound.isEmpty() ? Scrape.SUM : number(bound));
      if (signal != null || figures.size() < MOST_FIGURES) {
        // A release may have a gauge under its old name and its new.
        figures.merge(key, value, signal == null || signal.counts ? Double::sum : Math::max);
      }
    }

    /** As the engines' logs name them. */
    private static String workerOf(String labels) {
      String dp = label(labels, "dp_rank");
      String index = dp.isEmpty() ? label(labels, "engine") : dp;
      return index.isEmpty() || index.length() > 5 || !index.chars().allMatch(Character::isDigit)
          ? ""
          : (dp.isEmpty() ? "engine" : "dp") + index;
    }

    private static String label(String labels, String name) {
      for (int at = labels.indexOf(name); at > 0; at = labels.indexOf(name, at + 1)) {
        int start = at + name.length() + 2;
        if ("{, ".indexOf(labels.charAt(at - 1)) >= 0 && labels.startsWith("=\"", start - 2)) {
          int end = start;
          while (end < labels.length() && labels.charAt(end) != '"') {
            end += labels.charAt(end) == '\\' ? 2 : 1;
          }
          return labels
              .substring(start, Math.min(end, labels.length()))
              .replace("\\\"", "\"")
              .replace("\\\\", "\\");
        }
      }
      return "";
    }

    private static double number(String text) {
      try {
        return text.equals("+Inf") ? Double.POSITIVE_INFINITY : Double.parseDouble(text);
      } catch (NumberFormatException e) {
        return Double.NaN;
      }
    }

    /** Null if it is no engine's. */
    @Nullable MetricsPage page() {
      return engine == null ? null : new MetricsPage(engine, model, workers);
    }
  }

  double total(Signal signal) {
    return workers.values().stream()
        .mapToDouble(figures -> figures.getOrDefault(signal.key, 0.0))
        .sum();
  }

  boolean showsSleep() {
    return total(Signal.AWAKE) == 0
        && workers.values().stream().anyMatch(figures -> figures.containsKey(Signal.AWAKE.key));
  }

  /** Whether another process wrote an earlier page: it says so, or a counter has fallen or gone. */
  boolean followsARestartSince(MetricsPage earlier) {
    return engine != earlier.engine
        || total(Signal.PROCESS) != earlier.total(Signal.PROCESS)
        || Stream.of(Signal.GENERATED, Signal.PROMPT, Signal.DECODED, Signal.STEPS, Signal.OK)
            .anyMatch(signal -> total(signal) < earlier.total(signal));
  }
}
