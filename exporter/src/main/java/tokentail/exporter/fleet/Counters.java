package tokentail.exporter.fleet;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;
import tokentail.events.EngineKind.Figure;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.events.Origin;
import tokentail.exporter.labels.LabelSets;
import tokentail.exporter.labels.Labels;

/**
 * Everything that only grows, for one model of a server. A {@link ServerView} holds a copy, which
 * nothing changes.
 */
public final class Counters {
  private static final class Count {
    private long value;
  }

  static final Labels FROM_LOG = Labels.of("origin", Origin.LOG.toString());

  private @Nullable Double generatedTokens;
  private @Nullable Double promptTokens;
  private @Nullable Double cachedTokens;
  private @Nullable Double preemptions;
  private final Map<String, Long> crashes = new TreeMap<>();
  private final Map<String, Long> notices = new TreeMap<>();
  private final LabelSets<Count> httpRequests = new LabelSets<>();
  private final LabelSets<RequestStats> requests = new LabelSets<>();

  Counters() {}

  /**
   * Starts at zero the counters that such a server can come to need, because {@code increase()}
   * cannot see the step with which a series begins.
   */
  void expect(EngineKind engine) {
    if (engine == EngineKind.SGLANG_ROUTER) {
      notices.putIfAbsent(Notice.Kind.WORKER_DROPPED.toString(), 0L);
    } else {
      addTokens(
          0, engine.printsBatches() ? 0 : null, engine.reports(Figure.CACHED_TOKENS) ? 0 : null);
    }
    if (engine.reports(Figure.PREEMPTIONS)) {
      addPreemptions(0);
    }
    if (engine.batchLines() == EngineKind.BatchLines.NONE) {
      requests(FROM_LOG);
    }
  }

  void addTokens(@Nullable Number generated, @Nullable Number prompt, @Nullable Number cached) {
    generatedTokens = plus(generatedTokens, generated);
    promptTokens = plus(promptTokens, prompt);
    cachedTokens = plus(cachedTokens, cached);
  }

  void addPreemptions(long count) {
    preemptions = plus(preemptions, count);
  }

  private static @Nullable Double plus(@Nullable Double total, @Nullable Number more) {
    return more == null ? total : Double.valueOf((total == null ? 0 : total) + more.doubleValue());
  }

  /**
   * Only a count of 1 is taken back. Prometheus reads any fall as a restart from 0, so a fall from
   * 3 to 2 would look like two new crashes.
   */
  void withdrawCrash(Lifecycle.Reason reason) {
    crashes.remove(reason.toString(), 1L);
  }

  void addCrash(Lifecycle.Reason reason) {
    crashes.merge(reason.toString(), 1L, Long::sum);
  }

  void addNotice(Notice.Kind kind) {
    notices.merge(kind.toString(), 1L, Long::sum);
  }

  void addHttpRequest(Labels labels) {
    httpRequests.getOrAdd(labels, Count::new).value++;
  }

  RequestStats requests(Labels labels) {
    return requests.getOrAdd(labels, RequestStats::new);
  }

  LabelSets<?> httpSets() {
    return httpRequests;
  }

  LabelSets<RequestStats> requestSets() {
    return requests;
  }

  /** What its label sets take of the budget of series. */
  long series() {
    return (long) Usage.LABEL_SET * (httpRequests.size() + requests.size())
        + requests.values().stream().mapToInt(RequestStats::histogramSeries).sum();
  }

  public @Nullable Double generatedTokens() {
    return generatedTokens;
  }

  public @Nullable Double promptTokens() {
    return promptTokens;
  }

  public @Nullable Double cachedTokens() {
    return cachedTokens;
  }

  public @Nullable Double preemptions() {
    return preemptions;
  }

  public long crashes(Lifecycle.Reason reason) {
    return crashes.getOrDefault(reason.toString(), 0L);
  }

  long okRequests() {
    return requests.values().stream().mapToLong(RequestStats::ok).sum();
  }

  public void forEachNotice(BiConsumer<String, Long> action) {
    notices.forEach(action);
  }

  public void forEachHttpSet(ObjLongConsumer<Labels> action) {
    httpRequests.forEach((labels, count) -> action.accept(labels, count.value));
  }

  public void forEachRequestSet(BiConsumer<Labels, RequestStats> action) {
    requests.forEach(action);
  }

  /** A copy with the same series, and their values unless {@code zeroed}. */
  Counters copy(boolean zeroed) {
    Counters copy = new Counters();
    copy.generatedTokens = copyOf(generatedTokens, zeroed);
    copy.promptTokens = copyOf(promptTokens, zeroed);
    copy.cachedTokens = copyOf(cachedTokens, zeroed);
    copy.preemptions = copyOf(preemptions, zeroed);
    if (!zeroed) {
      copy.crashes.putAll(crashes);
    }
    notices.forEach((kind, count) -> copy.notices.put(kind, zeroed ? 0 : count));
    copy.httpRequests.copyFrom(
        httpRequests,
        count -> {
          Count twin = new Count();
          twin.value = zeroed ? 0 : count.value;
          return twin;
        });
    copy.requests.copyFrom(requests, stats -> stats.copy(zeroed));
    return copy;
  }

  private static @Nullable Double copyOf(@Nullable Double total, boolean zeroed) {
    return zeroed && total != null ? Double.valueOf(0) : total;
  }
}
