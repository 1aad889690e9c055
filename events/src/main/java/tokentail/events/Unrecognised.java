package tokentail.events;

import static java.util.Objects.requireNonNullElse;

/**
 * A server has printed so many lines that look like statistics, in no form that we know, and no
 * record that we do know. Its log format has probably changed.
 */
public record Unrecognised(long lines) implements Body {
  public static Unrecognised of(FieldSource in) {
    return new Unrecognised(requireNonNullElse(in.count(Field.LINES), 0L));
  }

  @Override
  public void writeTo(FieldSink out) {
    out.count(Field.LINES, lines);
  }

  @Override
  public EventType type() {
    return EventType.UNRECOGNISED;
  }
}
