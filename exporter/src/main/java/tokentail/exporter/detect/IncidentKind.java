package tokentail.exporter.detect;

import java.util.List;
import java.util.Locale;

/** What can be wrong with a server, worst first. */
public enum IncidentKind {
  CRASHED,
  STALLED,
  FAILING,
  SLOW,
  SLOW_ROLLOUT,
  UNHEALTHY,
  STUCK_STARTING,
  SILENT,
  OVERLOADED,
  CACHE_FULL,
  HIGH_TTFT,
  SLOWER_THAN_PEERS,
  DECAY,
  UNRECOGNISED;

  /** The kinds whose place a crash takes. If several are open, the last gives it its onset. */
  public static final List<IncidentKind> HANGS =
      List.of(STUCK_STARTING, UNHEALTHY, SILENT, STALLED);

  private final String text = name().toLowerCase(Locale.ROOT);

  /** The value of the {@code kind} label. */
  @Override
  public String toString() {
    return text;
  }

  /** Such as "cache full". */
  public String inWords() {
    return text.replace('_', ' ');
  }
}
