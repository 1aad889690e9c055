package tokentail.exporter.advice;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tokentail.events.EngineKind;

/**
 * What a server's log has shown since its settings last changed. Live, that is its last hour or
 * two.
 */
public final class Evidence {
  public static final Evidence NONE =
      new Evidence(new double[Sign.COUNT], Setup.UNKNOWN, EngineKind.UNKNOWN, null, 0, 0);

  private final double[] figures;
  final Setup setup;
  final EngineKind engine;

  /** What its replicas share with it, or null if it can have none. */
  final @Nullable List<String> peers;

  final long fromMillis;
  final long toMillis;

  Evidence(
      double[] figures,
      Setup setup,
      EngineKind engine,
      @Nullable List<String> peers,
      long fromMillis,
      long toMillis) {
    this.peers = peers;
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
