package tokentail.exporter.report;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.exporter.detect.ServerState;

/** A server's states from its first line to its last, in a bounded number of equal cells. */
final class StateBand {
  private static final int CELLS = 480;

  /** A cell that saw several states shows the last of these. */
  private static final List<ServerState> MILDEST_FIRST =
      List.of(
          ServerState.UNKNOWN,
          ServerState.IDLE,
          ServerState.STOPPED,
          ServerState.PAUSED,
          ServerState.SERVING,
          ServerState.STARTING,
          ServerState.UNHEALTHY,
          ServerState.STALLED,
          ServerState.CRASHED);

  private record Change(long timeMillis, ServerState state) {}

  private final byte[] cells = new byte[CELLS];
  private final long firstMillis;
  private long cellMillis = 250;
  private long filledMillis;
  private @Nullable ServerState state;

  /** Changes since the last line. If no line follows, they only show that the log has ended. */
  private final List<Change> unconfirmed = new ArrayList<>(0);

  StateBand(long firstMillis) {
    this.firstMillis = firstMillis;
    this.filledMillis = firstMillis;
  }

  void sample(long timeMillis, ServerState now) {
    if (state == null) {
      state = now;
    } else if (now
        != (unconfirmed.isEmpty() ? state : unconfirmed.get(unconfirmed.size() - 1).state())) {
      unconfirmed.add(new Change(timeMillis, now));
    }
  }

  void sawLine() {
    if (!unconfirmed.isEmpty()) {
      unconfirmed.forEach(this::apply);
      unconfirmed.clear();
    }
  }

  /** Returns the state that the last line left, which the sample after that line showed. */
  ServerState end(long lastMillis, long sampleMillis) {
    if (!unconfirmed.isEmpty() && unconfirmed.get(0).timeMillis() - lastMillis <= sampleMillis) {
      apply(new Change(lastMillis, unconfirmed.get(0).state()));
    }
    ServerState last = requireNonNullElse(state, ServerState.UNKNOWN);
    apply(new Change(lastMillis, last));
    return last;
  }

  private void apply(Change change) {
    while (cell(change.timeMillis()) >= CELLS) {
      for (int i = 0; i < CELLS; i++) {
        cells[i] = i < CELLS / 2 ? (byte) Math.max(cells[2 * i], cells[2 * i + 1]) : 0;
      }
      cellMillis *= 2;
    }
    int rank = MILDEST_FIRST.indexOf(requireNonNullElse(state, change.state()));
    for (int i = cell(filledMillis); i <= cell(change.timeMillis()); i++) {
      cells[i] = (byte) Math.max(cells[i], rank);
    }
    filledMillis = change.timeMillis();
    state = change.state();
  }

  private int cell(long millis) {
    return (int) Math.min(CELLS, Math.max(0, millis - firstMillis) / cellMillis);
  }

  /** The runs of equal cells. */
  List<ReportedServer.Period> periods() {
    List<ReportedServer.Period> periods = new ArrayList<>();
    int last = cell(filledMillis);
    for (int i = 0; i <= last; i++) {
      if (i == last || cells[i + 1] != cells[i]) {
        periods.add(
            new ReportedServer.Period(
                MILDEST_FIRST.get(cells[i]),
                Math.min((i + 1) * cellMillis, filledMillis - firstMillis) / 1000));
      }
    }
    return periods;
  }
}
