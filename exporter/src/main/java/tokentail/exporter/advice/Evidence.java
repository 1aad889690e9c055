package tokentail.exporter.advice;

import tokentail.events.EngineKind;

/**
 * What a server's log has shown since its settings last changed. Live, that is its last hour or
 * two.
 */
public final class Evidence {
  public static final Evidence NONE =
      new Evidence(new double[Sign.COUNT], Setup.UNKNOWN, EngineKind.UNKNOWN, 0, 0);

  private final double[] figures;
  final Setup setup;
  final EngineKind engine;
  final long fromMillis;
  final long toMillis;

  Evidence(double[] figures, Setup setup, EngineKind engine, long fromMillis, long toMillis) {
    this.figures = figures;
    this.setup = setup;
    this.engine = engine;
    this.fromMillis = fromMillis;
    this.toMillis = toMillis;
  }

  double of(Sign sign) {
    return figures[sign.position()];
  }

  /** One figure over another, or 0. */
  double per(Sign sign, Sign whole) {
    return of(whole) > 0 ? of(sign) / of(whole) : 0;
  }

  double seconds() {
    return (toMillis - fromMillis) / 1000.0;
  }

  /** The requests that its workers may run at once, each, or 0 if that is not known. */
  public double runningLimit() {
    return setup.runningLimit();
  }
}
