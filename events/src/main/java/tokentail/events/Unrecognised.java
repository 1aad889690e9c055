package tokentail.events;

/**
 * A server has printed so many lines that look like statistics, in no form that we know, and no
 * record that we do know. Its log format has probably changed.
 */
public record Unrecognised(long lines) implements Body {
  @Override
  public EventType type() {
    return EventType.UNRECOGNISED;
  }
}
