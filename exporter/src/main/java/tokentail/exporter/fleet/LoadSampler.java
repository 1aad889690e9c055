package tokentail.exporter.fleet;

import static java.lang.Double.NaN;

import org.jspecify.annotations.Nullable;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.HttpRequest;
import tokentail.events.InFlight;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;
import tokentail.exporter.detect.RequestSpeed;
import tokentail.exporter.labels.Labels;
import tokentail.exporter.story.LoadSample;

/** What a line adds to its server's story, once the line has been applied. */
final class LoadSampler {
  private double throughputTps = NaN;
  private double running = NaN;
  private double queued = NaN;
  private double tokenUsage = NaN;

  private LoadSampler() {}

  /** Null for a line that says nothing of the load. */
  static @Nullable LoadSample after(
      Body body,
      long stampMillis,
      @Nullable String workerName,
      ModelSeries series,
      long idleAfterMillis) {
    boolean decodes = body instanceof DecodeBatch line && !Worker.isFollowUp(line);
    Double requestSpeed =
        body instanceof Request request && !series.engine().printsBatches()
            ? RequestSpeed.of(request)
            : null;
    if (!decodes
        && requestSpeed == null
        && !(body instanceof PrefillBatch || body instanceof InFlight)) {
      return null;
    }
    Worker own = series.workers().get(Labels.of("worker", workerName));
    LoadSampler all = new LoadSampler();
    boolean workLeft = false;
    for (Worker worker : series.workers().values()) {
      boolean hasWork = worker.stalls().hasWorkLeft(series.engine());
      workLeft |= hasWork;
      boolean lively =
          worker.equals(own) || worker.stalls().wasActiveAt(stampMillis, idleAfterMillis);
      if (lively || hasWork) {
        worker.addTo(all, decodes && lively);
      }
    }
    double speed = orNan(decodes && own != null ? own.decodeSpeed() : requestSpeed);
    return new LoadSample(
        all.throughputTps,
        all.running,
        all.queued,
        all.tokenUsage,
        speed,
        Double.isNaN(speed) ? NaN : orNan(series.detector().expectedTps(workerName)),
        own == null ? NaN : orNan(own.stalls().running()),
        workLeft);
  }

  /**
   * How many requests a line tells of. Each engine has one kind of line that tells of all its
   * requests. For those with no batch lines that is the request's own record, which is not counted
   * here.
   */
  static double requests(Body body, EngineKind engine) {
    if (body instanceof PrefillBatch line) {
      return orNan(line.newRequests());
    }
    return engine.batchLines() == EngineKind.BatchLines.ON_A_TIMER
            && body instanceof HttpRequest http
            && http.isInference()
        ? 1
        : 0;
  }

  /** Adds one worker's figures. */
  void add(
      double throughputTps,
      @Nullable Double running,
      @Nullable Double queued,
      @Nullable Double tokenUsage) {
    this.throughputTps = sum(this.throughputTps, throughputTps);
    this.running = sum(this.running, orNan(running));
    this.queued = sum(this.queued, orNan(queued));
    if (tokenUsage != null && !(this.tokenUsage > tokenUsage)) {
      this.tokenUsage = tokenUsage;
    }
  }

  private static double sum(double total, double more) {
    return Double.isNaN(total) ? more : Double.isNaN(more) ? total : total + more;
  }

  private static double orNan(@Nullable Number value) {
    return value == null ? NaN : value.doubleValue();
  }
}
