package tokentail.exporter.results;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tokentail.events.Benchmark;
import tokentail.exporter.labels.Labels;

/**
 * One file's runs of one kind. The file with the latest like run also holds those of the other
 * files of its source, so they are remembered for as long as it is.
 */
public final class BenchmarkRuns {
  private static final int RUNS_KEPT = 20;

  private List<Run> recent = new ArrayList<>();
  private long runs;
  private Benchmark.@Nullable Statistics ttftSeconds;

  /** Whether another file has a later like run. Then {@code recent} holds only this file's. */
  private boolean superseded;

  /**
   * Takes a run of this file.
   *
   * @param latest of the file that had the latest like run so far, which may be this one
   */
  public void add(Run run, BenchmarkRuns latest) {
    runs++;
    ttftSeconds = run.ttftSeconds();
    if (latest == this) {
      superseded = false;
      keep(run);
      return;
    }
    Run before = latest.last();
    List<Run> own = new ArrayList<>(latest.recent);
    latest.keep(run);
    superseded = Objects.equals(latest.last().server(), before.server());
    if (superseded) {
      keep(run);
    } else {
      own.removeIf(other -> !Objects.equals(other.server(), before.server()));
      recent = latest.recent;
      latest.recent = own;
      latest.superseded = true;
    }
  }

  private void keep(Run run) {
    run.addTo(recent);
    if (recent.size() > RUNS_KEPT) {
      recent.remove(0);
    }
  }

  private Run last() {
    return recent.get(recent.size() - 1);
  }

  public boolean hasLatest() {
    return !superseded && !recent.isEmpty();
  }

  public void resetCount() {
    runs = 0;
  }

  public BenchmarkView view(Labels labels) {
    return new BenchmarkView(
        labels,
        runs,
        BenchmarkView.spread(recent, Run::prefillTps, false),
        BenchmarkView.spread(recent, Run::decodeTps, false),
        BenchmarkView.spread(recent, Run::outputTps, false),
        BenchmarkView.spread(recent, Run::totalTps, false),
        ttftSeconds,
        List.copyOf(recent),
        superseded);
  }
}
