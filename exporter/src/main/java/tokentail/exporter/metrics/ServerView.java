package tokentail.exporter.metrics;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.incidents.Verdicts;
import tokentail.exporter.story.StoryView;

/**
 * One model of a server or of a result file, at one moment.
 *
 * @param labels {@code host}, {@code server}, the source's own, {@code engine} and {@code model}
 * @param state null for a result file
 * @param heardAtMillis when its last event arrived, on the exporter's clock
 * @param workers empty in the states that have no gauges
 * @param stale whether its log is an old one, which opens no incident
 * @param requestSpeedTps of the last request, while a server that logs only requests is serving
 * @param story of the whole server, whichever models it ran
 */
public record ServerView(
    Labels labels,
    String file,
    @Nullable ServerState state,
    long lastEventMillis,
    long heardAtMillis,
    List<WorkerView> workers,
    Counters counters,
    List<BenchmarkView> benchmarks,
    Verdicts verdicts,
    boolean stale,
    @Nullable Double requestSpeedTps,
    StoryView story,
    ResultsView results) {

  /** The labels that tell the server from others, whichever engine and model it runs. */
  public Labels source() {
    return labels.without("engine").without("model");
  }
}
