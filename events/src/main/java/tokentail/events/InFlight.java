package tokentail.events;

/**
 * How many requests a server with no batch lines is working on. It comes when a request begins or
 * ends, and now and then while one makes progress, so it is also a sign of life.
 *
 * @param reportsProgress false for an old build, which is silent from a request's start to its end
 */
public record InFlight(long runningRequests, boolean reportsProgress) implements Body {
  public static InFlight of(FieldSource in) {
    return new InFlight(
        FieldSource.required(Field.RUNNING_REQUESTS, in.count(Field.RUNNING_REQUESTS)),
        in.isTrue(Field.REPORTS_PROGRESS));
  }

  @Override
  public void writeTo(FieldSink out) {
    out.count(Field.RUNNING_REQUESTS, runningRequests);
    out.flagIfTrue(Field.REPORTS_PROGRESS, reportsProgress);
  }

  @Override
  public EventType type() {
    return EventType.IN_FLIGHT;
  }
}
