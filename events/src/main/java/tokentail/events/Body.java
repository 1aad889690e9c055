package tokentail.events;

/** The fields particular to one type of event. What the input did not say is null. */
public sealed interface Body
    permits DecodeBatch,
        PrefillBatch,
        Request,
        HttpRequest,
        Preemption,
        Lifecycle,
        Benchmark,
        Unrecognised,
        InFlight,
        Probe,
        Handover,
        Notice {
  EventType type();
}
