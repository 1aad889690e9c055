package tokentail.events;

import java.util.Locale;

/** Something that a log says, and that no other type of event covers. */
public record Notice(Kind kind) implements Body {
  /** Later releases add to this list. */
  public enum Kind {
    /** The server's last crash was none: it has gone on decoding steadily. */
    FALSE_CRASH,
    /** A router has stopped sending requests to one of its workers, after several failed. */
    WORKER_DROPPED,
    /** A router sends requests to a dropped worker again. */
    WORKER_RESTORED,
    /** A worker did not answer its router's health check. */
    WORKER_CHECK_FAILED,
    /** A long start has written a line that shows progress. */
    START_PROGRESS,
    /** A long start has written that it is still waiting. */
    START_WAITING,
    /**
     * An engine has loaded its model, and will not say that it is ready, since it opens no port.
     */
    ENGINE_LOADED,
    /** Lines are missing here: the file has a hole of zeros. */
    LOG_GAP,
    /** Two processes print statistics in turn, so the log mixes the lines of two servers. */
    LOG_SHARED,
    /** The log of a crashed server was deleted, so the server is not meant to come back. */
    LOG_DELETED;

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
