package tokentail.events;

import java.util.Locale;

/** Something that a log says, and that no other type of event covers. */
public record Notice(Kind kind) implements Body {
  /** Later releases add to this list. */
  public enum Kind {
    /** The server's last crash was none: it has gone on decoding steadily. */
    FALSE_CRASH;

    private final String text = name().toLowerCase(Locale.ROOT);

    @Override
    public String toString() {
      return text;
    }
  }

  static Notice of(FieldSource in) {
    return new Notice(FieldSource.required(Field.KIND, in.constant(Field.KIND, Kind.values())));
  }

  @Override
  public void writeTo(FieldSink out) {
    out.constant(Field.KIND, kind);
  }

  @Override
  public EventType type() {
    return EventType.NOTICE;
  }
}
