package tokentail.exporter.compare;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.events.Observation;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;
import tokentail.events.Source;
import tokentail.exporter.detect.BatchIntervals;
import tokentail.exporter.detect.Interval;
import tokentail.exporter.detect.Place;
import tokentail.exporter.detect.TimedRequest;
import tokentail.exporter.detect.Window;
import tokentail.exporter.detect.Work;

/** What the logs of one server, or of its replicas, show of its speed under each load. */
public final class LoggedWork {
  /**
   * One speed on both sides, at the work that they have in common.
   *
   * @param base tokens a second, so higher is better
   * @param noise the relative change that chance would explain 19 times in 20, or null if there are
   *     too few windows to tell
   * @param note a sentence on how much was compared, and at what loads
   */
  public record Difference(
      String measure, double base, double next, @Nullable Double noise, String note) {}

  private enum Speed {
    DECODE("decode speed"),
    /** A build whose prefill got slower has the same best lines, and longer pauses between them. */
    SUSTAINED("decode speed with prefill pauses"),
    PREFILL("prefill speed");

    private final String text;

    Speed(String text) {
      this.text = text;
    }
  }

  private static final int MOST_WORKERS = 1024;

  /** So many times more or fewer running requests begin a new window. */
  private static final double NEW_LOAD = 4;

  /** A shorter prompt's time is mostly the overhead of the request. */
  private static final int LEAST_PROMPT_TOKENS = 32;

  private final Map<Speed, WorkSample> samples = new EnumMap<>(Speed.class);

  /** Those of the file in hand. A worker with no label has the empty name. */
  private final Map<String, Worker> workers = new LinkedHashMap<>();

  private Worker requests = new Worker();
  private @Nullable Source source;
  private @Nullable String model;
  private EngineKind engine = EngineKind.UNKNOWN;
  private boolean hasBatches;
  private boolean undated;
  private int crashes;
  private int mostWindows = Integer.MAX_VALUE;

  /** Takes an event of a log. A file's events come in order, and files one after another. */
  public void add(Observation event) {
    Body body = event.body();
    if (!event.source().equals(source)
        || (body instanceof Lifecycle change && change.state() == Lifecycle.State.STARTING)) {
      endProcess();
      source = event.source();
    }
    if (body instanceof Lifecycle change && change.state() == Lifecycle.State.CRASHED) {
      crashes++;
    } else if (body instanceof Notice notice && notice.kind() == Notice.Kind.FALSE_CRASH) {
      crashes--;
    }
    Place place = new Place(event.timeMillis(), event.source().file(), event.offset());
    if (body instanceof DecodeBatch line) {
      Worker worker = worker(event);
      if (worker != null) {
        worker.batches.decode(line, place, engine, worker::add);
      }
    } else if (body instanceof PrefillBatch line) {
      Worker own = worker(event);
      workers.values().forEach(worker -> worker.batches.prefill(line, worker.equals(own)));
    } else if (body instanceof Request request
        && !request.failed()
        && workers.isEmpty()
        && !EngineKind.of(event.engine()).printsBatches()) {
      model = event.model();
      requests.add(request, place, event.timeEstimated());
    }
  }

  static int crashes(List<LoggedWork> logs) {
    return logs.stream().mapToInt(log -> log.crashes).sum();
  }

  /** Limits the windows that are kept of each measure. */
  void keepAtMost(int windows) {
    mostWindows = windows;
    samples.values().forEach(sample -> sample.keepAtMost(windows));
  }

  /** Whether no window tells a speed. Call it after the last event. */
  public boolean isEmpty() {
    endProcess();
    return samples.isEmpty();
  }

  /** Each speed that both sides show at like work. Empty if they have none in common. */
  public static List<Difference> compare(List<LoggedWork> base, List<LoggedWork> next) {
    List<LoggedWork> all = Stream.concat(base.stream(), next.stream()).toList();
    all.forEach(LoggedWork::endProcess);
    String caveat =
        all.stream().anyMatch(log -> log.undated)
            ? "; requests with no time stamp are taken to have run alone."
            : ".";
    List<Difference> differences = new ArrayList<>();
    for (Speed speed : Speed.values()) {
      List<WorkSample.Entry> before = pooled(base, speed);
      List<WorkSample.Entry> after = pooled(next, speed);
      LikeWork like = new LikeWork(before, after);
      // Pauses and prompts come in lumps, so a minute or two of batch lines says little of them.
      boolean lumpy = speed != Speed.DECODE && all.stream().anyMatch(log -> log.hasBatches);
      if (like.isEnough() && (!lumpy || like.noise() != null || differences.isEmpty())) {
        differences.add(
            new Difference(
                speed.text + " at like work",
                like.baseTps(),
                like.nextTps(),
                like.noise(),
                like.extent() + caveat));
        for (WorstPart part : WorstPart.among(like.changesOfNext())) {
          LikeWork there =
              new LikeWork(
                  before, after.stream().filter(entry -> part.holds().test(entry.work())).toList());
          Double noise = there.isEnough() ? there.noise() : null;
          // The part was picked for being the worst, so it must clear twice the usual noise.
          if (noise != null
              && there.nextTps() / there.baseTps()
                  < 1 - Math.max(WorstPart.LEAST_FALL, 2 * noise)) {
            differences.add(
                new Difference(
                    speed.text + " " + part.name(),
                    there.baseTps(),
                    there.nextTps(),
                    2 * noise,
                    like.extent() + caveat));
            break;
          }
        }
      }
    }
    return differences;
  }

  private static List<WorkSample.Entry> pooled(List<LoggedWork> logs, Speed speed) {
    WorkSample pool = new WorkSample();
    for (LoggedWork log : logs) {
      log.samples.getOrDefault(speed, new WorkSample()).entries().forEach(pool::add);
    }
    return pool.entries();
  }

  private @Nullable Worker worker(Observation event) {
    hasBatches = true;
    engine = EngineKind.of(event.engine());
    model = event.model();
    return workers.computeIfAbsent(
        requireNonNullElse(event.worker(), ""),
        unused -> workers.size() < MOST_WORKERS ? new Worker() : null);
  }

  /** A log too short to fill a window is judged by the part that it has. */
  private void endProcess() {
    for (Worker worker : workers.values()) {
      if (!worker.filledOne) {
        worker.endBatches();
      }
    }
    if (!requests.filledOne) {
      requests.endRequests();
    }
    workers.clear();
    requests = new Worker();
  }

  private void keep(Speed speed, @Nullable Work work) {
    if (work != null
        && work.speed() > 0
        && Float.isFinite(work.speed() + work.running() + work.context())) {
      WorkSample sample = samples.computeIfAbsent(speed, unused -> new WorkSample());
      if (sample.entries().isEmpty()) {
        sample.keepAtMost(mostWindows);
      }
      sample.add(new WorkSample.Entry(work, model));
    }
  }

  /** Cuts one worker's lines into windows, as {@link WorkerWatch} does for the detector. */
  private final class Worker {
    private final BatchIntervals batches = new BatchIntervals();
    private Window window = new Window();
    private boolean filledOne;
    private double firstRunning = 1;
    private @Nullable Long lastAnswerMillis;
    private int prompts;
    private double promptTokens;
    private double promptSeconds;

    void add(Interval interval) {
      // A sweep's steps can be shorter than a window, and a mix of two is like no other work.
      double growth = interval.running() / firstRunning;
      if (!window.isEmpty()
          && engine.printsOnlyWhenItSteps()
          && Math.max(growth, 1 / growth) > NEW_LOAD) {
        endBatches();
      }
      firstRunning = window.isEmpty() ? interval.running() : firstRunning;
      window.add(interval);
      if (window.isFull(engine)) {
        filledOne = true;
        endBatches();
      }
    }

    void endBatches() {
      Work work = window.ofBatches(engine);
      if (work != null && work.measure() == Work.Measure.PROMPTS) {
        keep(Speed.PREFILL, work);
      } else if (work != null) {
        keep(Speed.DECODE, work);
        keep(Speed.SUSTAINED, window.ofWholeTime());
      }
      window = new Window();
    }

    void add(Request request, Place place, boolean timeEstimated) {
      TimedRequest answer =
          TimedRequest.of(request, place, timeEstimated ? null : lastAnswerMillis);
      if (answer == null) {
        return;
      }
      undated |= timeEstimated;
      lastAnswerMillis = place.timeMillis();
      window.add(answer, place);
      Double prefillTps = request.prefillTps();
      double read = answer.promptTokens() - requireNonNullElse(request.cachedTokens(), 0L);
      if (prefillTps != null && prefillTps > 0 && read >= LEAST_PROMPT_TOKENS) {
        prompts++;
        promptTokens += read;
        promptSeconds += read / prefillTps;
      }
      if (window.isFull(EngineKind.UNKNOWN)) {
        filledOne = true;
        endRequests();
      }
    }

    void endRequests() {
      if (window.isEmpty()) {
        return;
      }
      Work work = window.ofRequests();
      keep(Speed.DECODE, work);
      if (prompts > 0) {
        // Short prompts are read more slowly than long ones, so their length stands for the
        // prefill.
        keep(
            Speed.PREFILL,
            new Work(
                work.measure(),
                work.endMillis(),
                (float) (promptTokens / promptSeconds),
                work.running(),
                work.total(),
                work.context(),
                (float) (promptTokens / prompts),
                1,
                0,
                0,
                work.noise(),
                (float) (promptTokens / promptSeconds)));
      }
      window = new Window();
      prompts = 0;
      promptTokens = 0;
      promptSeconds = 0;
    }
  }
}
