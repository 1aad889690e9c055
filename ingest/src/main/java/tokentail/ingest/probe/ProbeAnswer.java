package tokentail.ingest.probe;

/**
 * What came of a question. It holds none of the server's text.
 *
 * @param status the HTTP status, or 0
 * @param rests whether the body says that the engine sleeps or is paused
 */
public record ProbeAnswer(Kind kind, int status, boolean rests) {
  /** How far the question got. */
  public enum Kind {
    HTTP(""),
    REFUSED("the connection is refused"),
    TIMED_OUT("it does not answer"),
    /** Connected, but the other end hung up or spoke another protocol. */
    BROKEN("its answer is not HTTP"),
    UNKNOWN_HOST("its name does not resolve"),
    UNREACHABLE("its host cannot be reached"),
    TLS_FAILED("TLS fails, or its certificate is not trusted");

    final String explanation;

    Kind(String explanation) {
      this.explanation = explanation;
    }
  }

  static ProbeAnswer of(Kind kind) {
    return new ProbeAnswer(kind, 0, false);
  }
}
