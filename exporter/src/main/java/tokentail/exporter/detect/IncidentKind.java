package tokentail.exporter.detect;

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
