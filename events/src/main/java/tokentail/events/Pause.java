package tokentail.events;

/**
 * A server has agreed to a pause or gone to sleep, or has come back from that.
 *
 * @param paused true at the beginning, and false at the end
 */
public record Pause(boolean paused) implements Body {
  static Pause of(FieldSource in) {
    return new Pause(in.isTrue(Field.PAUSED));
  }

  @Override
  public void writeTo(FieldSink out) {
    out.flag(Field.PAUSED, paused);
  }

  @Override
  public EventType type() {
    return EventType.PAUSE;
  }
}
