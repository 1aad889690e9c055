package tokentail.events;

/**
 * Says that the event's host now reads the partition in its {@code file}, and so has its servers.
 *
 * @param previousHost the agent that read it last
 */
public record Handover(String previousHost) implements Body {
  @Override
  public EventType type() {
    return EventType.HANDOVER;
  }
}
