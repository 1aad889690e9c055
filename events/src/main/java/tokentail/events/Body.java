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
        Notice,
        Pause,
        Scrape {
  EventType type();

  /** Gives its fields in the order of its JSON. */
  void writeTo(FieldSink out);

  /** Throws {@link IllegalArgumentException} if a field that the type requires is absent. */
  static Body of(EventType type, FieldSource in) {
    return switch (type) {
      case DECODE_BATCH -> DecodeBatch.of(in);
      case PREFILL_BATCH -> PrefillBatch.of(in);
      case REQUEST -> Request.of(in);
      case HTTP_REQUEST -> HttpRequest.of(in);
      case PREEMPTION -> Preemption.of(in);
      case LIFECYCLE -> Lifecycle.of(in);
      case BENCHMARK -> Benchmark.of(in);
      case UNRECOGNISED -> Unrecognised.of(in);
      case IN_FLIGHT -> InFlight.of(in);
      case PROBE -> Probe.of(in);
      case HANDOVER -> Handover.of(in);
      case NOTICE -> Notice.of(in);
      case PAUSE -> Pause.of(in);
      case SCRAPE -> Scrape.of(in);
      case HEARTBEAT -> throw new IllegalArgumentException("a heartbeat has no body");
    };
  }
}
