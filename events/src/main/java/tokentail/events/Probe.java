package tokentail.events;

import java.util.Locale;

/** What came of asking a server whether it lives, after its log had gone quiet. */
public record Probe(Outcome outcome) implements Body {
  /** The server's answer. */
  public enum Outcome {
    /** It answered as a working server does. */
    ALIVE,
    /** Nothing listens at its address. */
    REFUSED,
    /** It did not answer in time, or answered that its engine does not. */
    SILENT;

    private final String text = name().toLowerCase(Locale.ROOT);

    @Override
    public String toString() {
      return text;
    }
  }

  static Probe of(FieldSource in) {
    return new Probe(
        FieldSource.required(Field.OUTCOME, in.constant(Field.OUTCOME, Outcome.values())));
  }

  @Override
  public void writeTo(FieldSink out) {
    out.constant(Field.OUTCOME, outcome);
  }

  @Override
  public EventType type() {
    return EventType.PROBE;
  }
}
