package tokentail.exporter.story;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tokentail.events.Lifecycle;

/** One server's load over time, and its starts. A live one is saved with the exporter's state. */
public final class Story {
  private static final int MOST_SETTINGS = 16;

  private Chronicle chronicle = Chronicle.of(96, 128);
  private int startsKept = 4;
  private List<Start> starts = List.of();
  @JsonIgnore private @Nullable Map<Column, Double> totals;
  private boolean loading;
  private @Nullable LoadSample lastBusy;

  private Story() {}

  /** The last three hours of work, in 2.3 KB. */
  public static Story recent() {
    return new Story();
  }

  /** All of it, however long, in at most so many points. */
  public static Story whole(int points) {
    Story story = new Story();
    story.chronicle = Chronicle.of(points, TimeUnit.DAYS.toSeconds(100_000));
    story.startsKept = 50;
    story.totals = new EnumMap<>(Column.class);
    return story;
  }

  public void add(long timeMillis, LoadSample sample, boolean withSpeed) {
    chronicle.add(timeMillis, Column.PEAK_THROUGHPUT, sample.throughputTps());
    chronicle.add(timeMillis, Column.THROUGHPUT, sample.throughputTps());
    if (withSpeed) {
      chronicle.add(timeMillis, Column.SPEED, sample.speedTps());
      chronicle.add(timeMillis, Column.EXPECTED_SPEED, sample.expectedTps());
    }
    chronicle.add(timeMillis, Column.RUNNING, sample.running());
    chronicle.add(timeMillis, Column.QUEUED, sample.queued());
    chronicle.add(timeMillis, Column.TOKEN_USAGE, sample.tokenUsage());
    if (sample.speedTps() > 0 || (sample.running() > 0 && sample.throughputTps() > 0)) {
      lastBusy = sample;
    }
  }

  /** Adds to {@link Column#TOKENS}, {@link Column#REQUESTS} or {@link Column#FAILED_REQUESTS}. */
  public void count(long timeMillis, Column column, double amount) {
    if (amount > 0) {
      chronicle.add(timeMillis, column, amount);
      if (totals != null) {
        totals.merge(column, amount, Double::sum);
      }
    }
  }

  /**
   * The exact sum of what was {@linkplain #count counted} in a whole story, whose points are
   * rounded.
   */
  public double total(Column column) {
    return requireNonNull(totals).getOrDefault(column, 0.0);
  }

  /**
   * A server learns some settings only as it loads, so its {@code ready} adds to its start. If no
   * start was logged, the {@code ready} stands for one.
   */
  public void change(
      long timeMillis, @Nullable String model, @Nullable String version, Lifecycle change) {
    boolean completes = loading && change.state() == Lifecycle.State.READY && !starts.isEmpty();
    loading = change.state() == Lifecycle.State.STARTING;
    boolean begins = !completes && (loading || version != null || !change.settings().isEmpty());
    if (!begins && !completes) {
      return;
    }
    List<Start> all = new ArrayList<>(starts);
    Start before =
        begins ? new Start(timeMillis, null, null, Map.of()) : all.remove(all.size() - 1);
    Map<String, Double> settings = new TreeMap<>(before.settings());
    change.settings().entrySet().stream()
        .limit(MOST_SETTINGS - settings.size())
        .forEach(setting -> settings.put(setting.getKey(), setting.getValue()));
    all.add(
        new Start(
            before.timeMillis(),
            model == null ? before.model() : model,
            version == null ? before.version() : version,
            settings));
    starts = List.copyOf(all.subList(Math.max(0, all.size() - startsKept), all.size()));
  }

  public void clear() {
    chronicle.clear();
    if (totals != null) {
      totals.clear();
    }
    starts = List.of();
    lastBusy = null;
  }

  public StoryView view() {
    return new StoryView(chronicle.points(), starts, lastBusy);
  }
}
