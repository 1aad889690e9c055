package tokentail.events;

/**
 * How many requests a server with no batch lines is working on. It comes when a request begins or
 * ends, and now and then while one makes progress, so it is also a sign of life.
 */
public record InFlight(long runningRequests) implements Body {
  @Override
  public EventType type() {
    return EventType.IN_FLIGHT;
  }
}
