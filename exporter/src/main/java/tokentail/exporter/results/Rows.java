package tokentail.exporter.results;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import tokentail.events.Request;
import tokentail.exporter.detect.RequestSpeed;

/**
 * The rows of one file that share their tag, workload and concurrency. It is saved with the
 * exporter's state.
 */
public final class Rows {
  private static final List<Quantity> COLUMNS =
      List.of(Quantity.TTFT, Quantity.DURATION, Quantity.SPEED);
  private static final int FIRST_ROOM = 16;

  /** The latest rows, as a ring. An absent figure is negative. */
  private float[] values = {};

  private int size;
  private int next;
  private long requests;
  private long failed;
  private double tokens;
  private double seconds;

  /** The figures of the rows that the last run took, until more rows come. */
  private @Nullable RowFigures taken;

  @JsonIgnore private volatile @Nullable RowFigures cached;

  /**
   * {@code mayGrowBy} is asked for room for so many more rows. Without it, the oldest row gives
   * way.
   */
  public void add(Request request, IntPredicate mayGrowBy) {
    taken = null;
    cached = null;
    requests++;
    if (request.failed()) {
      failed++;
      return;
    }
    if (request.completionTokens() != null && request.durationSeconds() != null) {
      tokens += request.completionTokens();
      seconds += request.durationSeconds();
    }
    if (next == room()) {
      int more = Math.max(FIRST_ROOM, room());
      if (room() == 0 || mayGrowBy.test(more)) {
        values = Arrays.copyOf(values, (room() + more) * COLUMNS.size());
      } else {
        next = 0;
      }
    }
    int at = next++ * COLUMNS.size();
    values[at] = orAbsent(request.ttftSeconds());
    values[at + 1] = orAbsent(request.durationSeconds());
    values[at + 2] = orAbsent(RequestSpeed.of(request));
    size = Math.max(size, next);
  }

  private static float orAbsent(@Nullable Double value) {
    return value == null || !Float.isFinite(value.floatValue()) ? -1 : value.floatValue();
  }

  /** For how many rows it has memory. */
  public int room() {
    return values.length / COLUMNS.size();
  }

  /** Whether no row has come since it was made, or since a run took its rows. */
  boolean isEmpty() {
    return requests == 0;
  }

  /** Whether no run has taken these rows. */
  boolean standAlone() {
    return taken == null;
  }

  /** Hands the rows to the run that they belong to, and frees them. */
  RowFigures take() {
    RowFigures figures = figures();
    taken = figures;
    values = new float[0];
    size = 0;
    next = 0;
    requests = 0;
    failed = 0;
    tokens = 0;
    seconds = 0;
    return figures;
  }

  public RowFigures figures() {
    RowFigures figures = taken != null ? taken : cached;
    if (figures == null) {
      Map<String, Distribution> distributions = new HashMap<>();
      for (int column = 0; column < COLUMNS.size(); column++) {
        float[] sorted = sorted(column);
        if (sorted.length > 0) {
          distributions.put(COLUMNS.get(column).toString(), Distribution.of(sorted));
        }
      }
      figures =
          new RowFigures(
              requests,
              failed,
              size,
              seconds > 0 ? tokens / seconds : null,
              Map.copyOf(distributions));
      cached = figures;
    }
    return figures;
  }

  private float[] sorted(int column) {
    float[] present = new float[size];
    int count = 0;
    for (int row = 0; row < size; row++) {
      present[count] = values[row * COLUMNS.size() + column];
      count += present[count] >= 0 ? 1 : 0;
    }
    Arrays.sort(present, 0, count);
    return Arrays.copyOf(present, count);
  }
}
