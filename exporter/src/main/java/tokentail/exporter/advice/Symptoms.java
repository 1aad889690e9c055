package tokentail.exporter.advice;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.HttpRequest;
import tokentail.events.InFlight;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.events.Preemption;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;

/**
 * Gathers the {@link Evidence} of one server from its events. A live one is saved with the
 * exporter's state.
 */
public final class Symptoms {
  /** A longer gap between two lines was not all spent on requests. */
  private static final double LONGEST_GAP_SECONDS = 60;

  /** At a limit on running requests, a few have always just finished. */
  public static final double AT_LIMIT = 0.95;

  private static final double ROOMY = 0.5;
  private static final double FULL = 0.9;
  private static final double SMALL_BATCH = 64;

  /** The prefix cache's hit rate is a mean over about so many busy seconds. */
  private static final double HITS_SECONDS = 120;

  private static final double LEAST_HITS = 0.3;

  /**
   * A server's first minutes are often a warm-up or a test, with a hit rate unlike that of its real
   * work.
   */
  private static final double WARM_SECONDS = 600;

  /** How long a period lasts. The evidence is that of the present period and the one before. */
  private long periodMillis = Duration.ofHours(1).toMillis();

  private double[] earlier = {};
  private double[] present = {};
  private long fromMillis;
  private long periodFromMillis;
  private long toMillis;
  private Setup setup = Setup.UNKNOWN;

  /** A hash of the version and settings with which the process was launched. */
  private int launch;

  private boolean loading;

  /** The last line that showed requests running, or 0. */
  private long busyMillis;

  /** The tokens and seconds since a prompt last came, while one request ran alone. */
  private double aloneTokens;

  private double aloneSeconds;
  private double recentCached;
  private double recentPrompts;

  @JsonIgnore private @Nullable List<String> peers;

  private Symptoms() {}

  public static Symptoms recent() {
    return new Symptoms();
  }

  public static Symptoms whole() {
    Symptoms symptoms = new Symptoms();
    symptoms.periodMillis = Long.MAX_VALUE;
    return symptoms;
  }

  /**
   * The signs are those of one average worker.
   *
   * @param peers what its replicas share with it, or null if it can have none
   */
  public void observe(
      Body body, long millis, EngineKind engine, int workers, @Nullable List<String> peers) {
    this.peers = peers;
    advanceTo(millis);
    if (body instanceof DecodeBatch line && line.runningRequests() != null) {
      decode(line, millis, engine);
    } else if (body instanceof PrefillBatch line) {
      prompts(
          (double) requireNonNullElse(line.newTokens(), 0L) / workers,
          (double) requireNonNullElse(line.cachedTokens(), 0L) / workers);
      busyMillis = Objects.equals(line.runningRequests(), 0L) ? millis : busyMillis;
    } else if (body instanceof InFlight work) {
      busy((double) work.runningRequests(), millis);
    } else if (body instanceof Request request) {
      request(request, engine);
    } else if (body instanceof HttpRequest http && http.isInference()) {
      post(http, engine);
    } else if (body instanceof Preemption preemption) {
      add(Sign.PREEMPTED, (double) preemption.requests());
    } else if (body instanceof Notice notice) {
      notice(notice);
    } else if (body instanceof Lifecycle change) {
      change(change, millis);
    }
  }

  private void advanceTo(long millis) {
    if (present.length != Sign.COUNT) {
      present = Arrays.copyOf(present, Sign.COUNT);
    }
    if (fromMillis == 0) {
      begin(millis);
    } else if (millis - periodFromMillis > periodMillis) {
      boolean follows = millis - toMillis < periodMillis;
      earlier = follows ? present : new double[0];
      present = new double[Sign.COUNT];
      fromMillis = follows ? periodFromMillis : millis;
      periodFromMillis = millis;
    }
    toMillis = Math.max(millis, fromMillis);
  }

  private void begin(long millis) {
    earlier = new double[0];
    present = new double[Sign.COUNT];
    fromMillis = millis;
    periodFromMillis = millis;
  }

  /** Forgets the figures, and keeps the settings. */
  public void clear() {
    begin(0);
  }

  /** Returns the busy seconds that end with this line. */
  private double busy(double running, long millis) {
    double gap = (millis - busyMillis) / 1000.0;
    double seconds = busyMillis == 0 || gap < 0 ? 0 : Math.min(gap, LONGEST_GAP_SECONDS);
    busyMillis = running > 0 ? millis : 0;
    add(Sign.BUSY, seconds);
    add(Sign.RUNNING, running * seconds);
    add(Sign.MOST_RUNNING, running);
    return seconds;
  }

  private void decode(DecodeBatch line, long millis, EngineKind engine) {
    double running = (double) requireNonNull(line.runningRequests());
    double queued = (double) requireNonNullElse(line.queuedRequests(), 0L);
    double usage = requireNonNullElse(line.tokenUsage(), Double.NaN);
    double tps = requireNonNullElse(line.generationTps(), 0.0);
    if (setup.runningLimit() == 0 && AT_LIMIT * running > sum(Sign.MOST_RUNNING)) {
      // What looked like a limit was none.
      forget(Sign.AT_LIMIT, Sign.AT_LIMIT_QUEUED, Sign.AT_LIMIT_USAGE);
    }
    double seconds = busy(running, millis);
    add(Sign.GENERATED, tps * seconds);
    add(Sign.QUEUED, queued * seconds);
    add(Sign.MOST_USAGE, usage);
    add(Sign.SMALL_BATCHES, running <= SMALL_BATCH ? seconds : 0);
    // SGLang decodes only when it can admit nothing, and keeps room for the answers under way. So a
    // queue under its limit waits for the cache.
    boolean keepsRoom = engine == EngineKind.SGLANG && running < AT_LIMIT * setup.runningLimit();
    add(Sign.CACHE_SHORT, queued > 0 && usage > (keepsRoom ? ROOMY : FULL) ? seconds : 0);
    double limit = setup.runningLimit() > 0 ? setup.runningLimit() : sum(Sign.MOST_RUNNING);
    if (queued > 0 && running >= AT_LIMIT * limit && usage < ROOMY) {
      add(Sign.AT_LIMIT, seconds);
      add(Sign.AT_LIMIT_QUEUED, queued * seconds);
      add(Sign.AT_LIMIT_USAGE, usage * seconds);
    }
    graphs(line.cudaGraph(), running, tps, seconds);
    double read = requireNonNullElse(line.promptTps(), 0.0) * seconds;
    if (read > 0 && engine.batchLines() == EngineKind.BatchLines.ON_A_TIMER) {
      prompts(read, line.cachedBeside(read));
    }
    hits(seconds);
    aloneTokens = running == 1 ? aloneTokens + tps * seconds : 0;
    aloneSeconds = running == 1 ? aloneSeconds + seconds : 0;
    answer(aloneTokens, aloneSeconds);
  }

  private void graphs(@Nullable Boolean on, double running, double tps, double seconds) {
    if (Boolean.TRUE.equals(on)) {
      add(Sign.MOST_GRAPHED, running);
      add(Sign.MOST_GRAPHED_TPS, tps);
    } else if (on != null) {
      add(Sign.GRAPHLESS, seconds);
      add(Sign.GRAPHLESS_TOKENS, tps * seconds);
    }
  }

  private void prompts(double read, double cached) {
    add(Sign.PROMPTS, read);
    recentPrompts += read + cached;
    recentCached += cached;
    aloneTokens = 0;
    aloneSeconds = 0;
  }

  private void hits(double seconds) {
    double rate = recentCached / recentPrompts;
    add(Sign.BEST_HITS, sum(Sign.BUSY) > WARM_SECONDS ? rate : 0);
    if (sum(Sign.BEST_HITS) >= LEAST_HITS && rate < sum(Sign.BEST_HITS) / 3) {
      add(Sign.CACHE_COLD, seconds);
      add(Sign.COLD_HITS, rate * seconds);
    }
    recentCached *= 1 - seconds / (HITS_SECONDS + seconds);
    recentPrompts *= 1 - seconds / (HITS_SECONDS + seconds);
  }

  private void answer(double tokens, double seconds) {
    if (tokens > sum(Sign.LONGEST_ANSWER)) {
      forget(Sign.LONGEST_ANSWER_SECONDS);
      add(Sign.LONGEST_ANSWER, tokens);
      add(Sign.LONGEST_ANSWER_SECONDS, seconds);
    }
  }

  private void request(Request request, EngineKind engine) {
    answer(
        (double) requireNonNullElse(request.completionTokens(), 0L),
        requireNonNullElse(request.durationSeconds(), 0.0));
    if (!hasAccessLines(engine)) {
      add(request.clientError() ? Sign.REFUSED : Sign.ANSWERS, 1);
    }
  }

  private void post(HttpRequest http, EngineKind engine) {
    if (!hasAccessLines(engine)) {
      return;
    }
    boolean refused = http.status() / 100 == 4;
    add(refused ? Sign.REFUSED : Sign.ANSWERS, 1);
    if (http.status() == 200 && http.durationSeconds() != null && setup.hadGpu()) {
      add(setup.spillsToCpu() ? Sign.CPU_ANSWERS : Sign.GPU_ANSWERS, 1);
      add(
          setup.spillsToCpu() ? Sign.CPU_ANSWER_SECONDS : Sign.GPU_ANSWER_SECONDS,
          http.durationSeconds());
    }
  }

  /** Where an engine logs both, a request is counted by its access line. */
  private static boolean hasAccessLines(EngineKind engine) {
    return engine.printsBatches() || engine.reports(EngineKind.Figure.FINISHED_ANSWERS);
  }

  private void notice(Notice notice) {
    double value = requireNonNullElse(notice.value(), 0.0);
    double limit = requireNonNullElse(notice.limit(), 0.0);
    switch (notice.kind()) {
      case MODEL_LOADED -> {
        add(Sign.LOADS, 1);
        add(Sign.LOADING, value);
      }
      case PROMPT_CUT -> {
        add(Sign.PROMPTS_CUT, 1);
        add(Sign.LONGEST_PROMPT, value);
        setup = setup.withPromptLimit(limit);
      }
      case PROMPT_REREAD -> add(Sign.PROMPTS_REREAD, 1);
      case LAYERS_ON_GPU -> setup = setup.withLayers(value, limit);
      default -> {}
    }
  }

  /** What a server showed under other settings says nothing of these. */
  private void change(Lifecycle change, long millis) {
    boolean launches =
        change.state() == Lifecycle.State.STARTING || (!loading && !change.settings().isEmpty());
    loading = change.state() == Lifecycle.State.STARTING;
    busyMillis = 0;
    int hash = Objects.hash(change.version(), change.settings());
    if (launches && hash != launch) {
      launch = hash;
      setup = Setup.UNKNOWN;
      begin(millis);
    }
    setup = setup.with(change.settings());
  }

  private void add(Sign sign, double value) {
    if (Double.isFinite(value)) {
      present[sign.position()] = sign.join(present[sign.position()], value);
    }
  }

  private void forget(Sign... signs) {
    for (Sign sign : signs) {
      Stream.of(earlier, present)
          .filter(period -> sign.position() < period.length)
          .forEach(period -> period[sign.position()] = 0);
    }
  }

  private double sum(Sign sign) {
    int at = sign.position();
    return sign.join(at < earlier.length ? earlier[at] : 0, at < present.length ? present[at] : 0);
  }

  public Evidence evidence(EngineKind engine) {
    double[] figures = new double[Sign.COUNT];
    for (Sign sign : Sign.values()) {
      figures[sign.position()] = sum(sign);
    }
    return new Evidence(figures, setup, engine, peers, fromMillis, toMillis);
  }
}
