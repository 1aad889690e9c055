package tokentail.events;

/** Running requests sent back to the queue for want of KV cache. */
public record Preemption(long requests) implements Body {

  public static Preemption of(FieldSource in) {
    return new Preemption(FieldSource.required(Field.REQUESTS, in.count(Field.REQUESTS)));
  }

  @Override
  public void writeTo(FieldSink out) {
    out.count(Field.REQUESTS, requests);
  }

  @Override
  public EventType type() {
    return EventType.PREEMPTION;
  }
}
