package tokentail.events;

import java.util.Locale;

/** The values of an event's {@code type} field. */
public enum EventType {
  DECODE_BATCH,
  PREFILL_BATCH,
  REQUEST,
  HTTP_REQUEST,
  PREEMPTION,
  LIFECYCLE,
  BENCHMARK,
  HEARTBEAT,
  UNRECOGNISED,
  IN_FLIGHT,
  PROBE,
  HANDOVER,
  NOTICE,
  PAUSE,
  SCRAPE;

  private final String text = name().toLowerCase(Locale.ROOT);

  @Override
  public String toString() {
    return text;
  }
}
