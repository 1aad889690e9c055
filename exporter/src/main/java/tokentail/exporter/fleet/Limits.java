package tokentail.exporter.fleet;

import java.util.EnumMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tokentail.events.Event;
import tokentail.events.Observation;
import tokentail.exporter.labels.LabelText;
import tokentail.exporter.labels.Labels;

/** Bounds what events can make grow, across all the fleets of a process, and says so once. */
public final class Limits {
  /** What can be exceeded. */
  public enum Limit {
    SERVERS,
    LABEL_SETS,
    LABEL_LENGTH,
    SOURCE_LABELS,
    SERIES,
    HISTOGRAMS,
    WORKERS,
    LABEL_VALUES;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static final String OTHER = "other";
  static final int MAX_LABEL_SETS = 100;
  private static final int MAX_LABEL_VALUES = 20;
  private static final int MAX_SOURCE_LABELS = 30;
  private static final int MAX_WARNINGS = 100;
  private static final Logger LOG = LoggerFactory.getLogger(Limits.class);

  private final int maxServers;
  private final int maxSeries;
  private final Map<Limit, AtomicLong> exceeded = new EnumMap<>(Limit.class);
  private final Set<String> warned = new HashSet<>();
  private final Set<Fleet> fleets = new HashSet<>();

  /** Null after something was freed, until it is next needed. */
  private @Nullable Usage usage;

  public Limits(ExportSettings settings) {
    this(settings.maxServers(), settings.maxSeries());
  }

  public Limits(int maxServers, int maxSeries) {
    this.maxSeries = maxSeries;
    this.maxServers = maxServers;
    for (Limit limit : Limit.values()) {
      exceeded.put(limit, new AtomicLong());
    }
  }

  /** How often an event went past the limit. Any thread may ask. */
  public long timesExceeded(Limit limit) {
    return exceeded.getOrDefault(limit, new AtomicLong()).get();
  }

  /** How often any limit was exceeded. */
  long timesExceeded() {
    return exceeded.values().stream().mapToLong(AtomicLong::get).sum();
  }

  void add(Fleet fleet) {
    fleets.add(fleet);
  }

  void remove(Fleet fleet) {
    fleets.remove(fleet);
    recount();
  }

  /** Says that a fleet has grown or shrunk without asking. */
  void recount() {
    usage = null;
  }

  private Usage usage() {
    if (usage == null) {
      Usage sum = new Usage();
      fleets.forEach(fleet -> fleet.addTo(sum));
      usage = sum;
    }
    return usage;
  }

  /**
   * Whether there is room for another tag, path or benchmark. These get a third of the budget, so
   * that servers which come later still have their histograms.
   */
  boolean admitsDetail(int series, Event event) {
    return take(series, maxSeries / 3, Limit.SERIES, event);
  }

  boolean admitsHistogram(int series, Event event) {
    return take(series, maxSeries, Limit.HISTOGRAMS, event);
  }

  private boolean take(int series, int most, Limit limit, Event event) {
    Usage used = usage();
    boolean fits = used.series + series <= most;
    if (fits) {
      used.series += series;
    } else {
      exceedShared(limit, event);
    }
    return fits;
  }

  /** Whether a server can have a further worker or model. Each takes as much memory as a server. */
  boolean admitsWorker(Event event) {
    Usage used = usage();
    boolean fits = used.workers < Math.max(maxServers, MAX_LABEL_SETS);
    if (fits) {
      used.workers++;
    } else {
      exceedShared(Limit.WORKERS, event);
    }
    return fits;
  }

  /** Whether there is room for one more of what {@code size} counts: servers, or hosts. */
  boolean admits(ToIntFunction<Fleet> size, Event event) {
    if (fleets.stream().mapToInt(size).sum() < maxServers) {
      return true;
    }
    exceedShared(Limit.SERVERS, event);
    return false;
  }

  /** Whether a server that has so many label sets for a metric can have another. */
  boolean admitsSet(int sets, Observation event) {
    if (sets >= MAX_LABEL_SETS) {
      exceed(Limit.LABEL_SETS, event);
    }
    return sets < MAX_LABEL_SETS;
  }

  /** Whether a request's own label that has so many values can have another. */
  boolean admitsValue(int values, Observation event) {
    if (values >= MAX_LABEL_VALUES) {
      exceed(Limit.LABEL_VALUES, event);
    }
    return values < MAX_LABEL_VALUES;
  }

  String text(String raw, Event event) {
    if (LabelText.isTooLong(raw)) {
      exceed(Limit.LABEL_LENGTH, event);
    }
    return LabelText.value(raw);
  }

  @Nullable String optionalText(@Nullable String raw, Event event) {
    return raw == null || raw.isEmpty() ? null : text(raw, event);
  }

  Labels sourceLabels(Observation event) {
    Labels labels = Labels.NONE;
    for (Map.Entry<String, String> label : event.source().labels().entrySet()) {
      if (labels.names().size() == MAX_SOURCE_LABELS) {
        exceed(Limit.SOURCE_LABELS, event);
        break;
      }
      String name = LabelText.name(label.getKey());
      if (labels.get(name) == null) {
        labels = labels.with(name, text(label.getValue(), event));
      }
    }
    return labels;
  }

  /** A limit of the whole process is reported once, where a source's is once for each source. */
  private void exceedShared(Limit limit, Event event) {
    if (count(limit) == 1) {
      LOG.warn("{}: past the limit of {}", where(event), consequence(limit));
    }
  }

  private void exceed(Limit limit, Event event) {
    count(limit);
    if (warned.size() < MAX_WARNINGS && warned.add(limit + where(event))) {
      LOG.warn("{}: past the limit of {}", where(event), consequence(limit));
    }
  }

  private String consequence(Limit limit) {
    return switch (limit) {
      case SERVERS ->
          maxServers
              + " servers, so it and further new ones get no series: raise --max-servers, or add exporters";
      case SERIES ->
          maxSeries / 3
              + " series for tags, paths and benchmarks, so new ones count under \""
              + OTHER
              + "\" on every server: raise --max-series, or add exporters";
      case HISTOGRAMS ->
          maxSeries
              + " series, so no server gets a new histogram: raise --max-series, or add exporters";
      case WORKERS ->
          "workers and models, so a server's further ones count under \""
              + OTHER
              + "\": raise --max-servers, or add exporters";
      case LABEL_SETS ->
          MAX_LABEL_SETS + " label sets for one metric; the rest count under \"" + OTHER + "\"";
      case LABEL_VALUES ->
          MAX_LABEL_VALUES
              + " values for a label of a format; the rest count under \""
              + OTHER
              + "\"";
      case LABEL_LENGTH -> LabelText.MAX_LENGTH + " characters in a label; it is cut short";
      case SOURCE_LABELS -> MAX_SOURCE_LABELS + " labels for one source; the rest are left out";
    };
  }

  private long count(Limit limit) {
    return exceeded.computeIfAbsent(limit, unused -> new AtomicLong()).incrementAndGet();
  }

  private static String where(Event event) {
    String host = LabelText.value(event.host());
    return event instanceof Observation seen
        ? LabelText.value(seen.source().file()) + " on " + host
        : host;
  }
}
