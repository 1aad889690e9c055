package tokentail.exporter.detect;

import java.util.Locale;

/** The values of {@code llm_server_state}'s {@code state} label. */
public enum ServerState {
  SERVING,
  IDLE,
  STALLED,
  STARTING,
  UNHEALTHY,
  STOPPED,
  CRASHED,
  UNKNOWN,
  PAUSED;

  private final String text = name().toLowerCase(Locale.ROOT);

  @Override
  public String toString() {
    return text;
  }
}
