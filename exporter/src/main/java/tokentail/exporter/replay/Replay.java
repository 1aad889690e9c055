package tokentail.exporter.replay;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import tokentail.events.Event;
import tokentail.events.Observation;
import tokentail.events.Source;
import tokentail.events.kafka.Cluster;
import tokentail.exporter.fleet.ExportSettings;

/**
 * History from Kafka, as events, as samples or as a playback. Use an instance once. Kafka's
 * exceptions are passed on.
 */
public final class Replay {
  /** What each of the three stages that sort or gather may hold in memory. */
  static final long BUFFER_BYTES = Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 8);

  /** A Prometheus that is being filled refuses samples an hour behind its newest. */
  private static final long REMOTE_WINDOW_MILLIS = Duration.ofMinutes(20).toMillis();

  /** Takes the timeline at each step. */
  private interface Step {
    void at(long millis, Timeline timeline);
  }

  private final Selection selection;
  private final Map<String, String> labels;
  private final ExportSettings settings;
  private final Progress progress;
  private final History history;
  private long windowStartMillis;

  /** The {@code labels} are added to those of every source. */
  public Replay(
      Cluster cluster,
      String topic,
      Selection selection,
      Map<String, String> labels,
      ExportSettings settings,
      Progress progress) {
    this.selection = selection;
    this.labels = labels;
    this.settings = settings;
    this.progress = progress;
    this.history = new History(cluster, topic, selection, progress);
  }

  /** How many events the range held. */
  public long events() {
    return history.eventsInRange();
  }

  /** Writes JSON Lines, each host's in the order they were ingested. */
  public void writeEvents(OutputStream out) throws IOException {
    try (EventLines lines = new EventLines(out, !labels.isEmpty())) {
      history.read(0, (event, json) -> lines.add(relabel(event), json));
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    out.flush();
  }

  /** Writes a file for promtool, and returns how many samples it holds. */
  public long writeOpenMetrics(Duration step, OutputStream out) throws IOException {
    try (OpenMetricsFile file = new OpenMetricsFile()) {
      SeriesBuffer buffer = new SeriesBuffer(BUFFER_BYTES, file);
      resample(
          step.toMillis(),
          "computing samples",
          (millis, timeline) -> buffer.add(millis, timeline.view()));
      buffer.flush();
      file.writeTo(out, progress);
      out.flush();
      return buffer.samples();
    }
  }

  /** Sends the same samples, oldest first, and returns how many. */
  public long remoteWrite(Duration step, RemoteWriter receiver) {
    SeriesBuffer buffer = new SeriesBuffer(BUFFER_BYTES, receiver::add);
    resample(
        step.toMillis(),
        "sending samples",
        (millis, timeline) -> {
          if (millis - windowStartMillis >= REMOTE_WINDOW_MILLIS) {
            windowStartMillis = millis;
            buffer.flush();
            receiver.flush();
          }
          buffer.add(millis, timeline.view());
        });
    buffer.flush();
    receiver.flush();
    return buffer.samples();
  }

  /** Passes on the events of the range and those that lead up to it. */
  public void readWithWarmUp(Consumer<Event> action) {
    history.read(settings.forgetAfter().toMillis(), (event, json) -> action.accept(event));
  }

  /** Reads the range, and returns it ready to play. */
  public Playback playback() {
    return new Playback(load(), selection.fromMillis());
  }

  private void resample(long stepMillis, String stage, Step step) {
    try (Timeline timeline = load()) {
      // With no end given, the last step is the first to show the last event.
      long last = timeline.lastMillis();
      long end =
          selection.to() == null && last >= selection.fromMillis()
              ? roundUp(last, stepMillis)
              : last;
      long first = timeline.skipEmptiness(selection.fromMillis());
      long next = first;
      while (next <= end && roundUp(next, stepMillis) <= end) {
        long millis = roundUp(next, stepMillis);
        timeline.advanceTo(millis);
        step.at(millis, timeline);
        progress.report(stage, (millis - first) / (end - first + 1.0));
        next = timeline.skipEmptiness(millis + 1);
      }
      progress.report(stage, 1);
    }
  }

  private static long roundUp(long millis, long stepMillis) {
    return millis + Math.floorMod(-millis, stepMillis);
  }

  /** What happened longer before the range than sources are remembered cannot show in it. */
  private Timeline load() {
    Timeline timeline = new Timeline(selection, settings, this::relabel);
    try {
      readWithWarmUp(timeline::add);
      timeline.warmUp();
      return timeline;
    } catch (RuntimeException e) {
      timeline.close();
      throw e;
    }
  }

  private Event relabel(Event event) {
    if (labels.isEmpty() || !(event instanceof Observation seen)) {
      return event;
    }
    Source source = seen.source();
    Map<String, String> all = new HashMap<>(source.labels());
    all.putAll(labels);
    return seen.withSource(
        new Source(source.host(), source.server(), source.file(), all, source.depth()));
  }
}
