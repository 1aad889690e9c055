package tokentail.ingest.source;

/**
 * Bounds what an agent's parsers remember of prefixes and requests. That cannot be read again, so
 * the parser that has most forgets some.
 */
public final class StateBudget {
  private final long limit;
  private final MemoryUse<LogSession> use;
  private boolean warned;

  public StateBudget(long bytes) {
    limit = bytes;
    use = new MemoryUse<>(bytes);
  }

  void weigh(LogSession log) {
    use.set(log, log.parser().stateBytes());
    while (use.isOver()) {
      LogSession largest = use.largest();
      largest.forgetSome();
      use.set(largest, largest.parser().stateBytes());
      if (!warned) {
        warned = true;
        log.report()
            .warn(
                "the logs have more prefixes and request ids than fit in "
                    + (limit >> 20)
                    + " MiB, so the oldest are forgotten: their later events may lack a model, or count"
                    + " a request twice; raise -Xmx in JAVA_OPTS");
      }
    }
  }

  void remove(LogSession log) {
    use.set(log, 0);
  }
}
