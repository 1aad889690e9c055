package tokentail.events;

/**
 * Says that the event's host now reads the partition in its {@code file}, and so has its servers.
 *
 * @param previousHost the agent that read it last
 */
public record Handover(String previousHost) implements Body {
  public static Handover of(FieldSource in) {
    return new Handover(FieldSource.required(Field.PREVIOUS_HOST, in.text(Field.PREVIOUS_HOST)));
  }

  @Override
  public void writeTo(FieldSink out) {
    out.text(Field.PREVIOUS_HOST, previousHost);
  }

  @Override
  public EventType type() {
    return EventType.HANDOVER;
  }
}
