package tokentail.ingest.source;

import java.util.function.Consumer;
import java.util.stream.Stream;
import tokentail.events.Lifecycle;
import tokentail.events.Notice;
import tokentail.events.Observation;
import tokentail.events.Source;

/**
 * Ends a server that is no longer read, on purpose. Its silence would otherwise pass for a hang.
 */
public final class Farewell {
  private Farewell() {}

  public static void say(Source server, long nowMillis, Consumer<Observation> sink) {
    Stream.of(new Lifecycle(Lifecycle.State.STOPPED, null), new Notice(Notice.Kind.LOG_DELETED))
        .forEach(
            body -> sink.accept(Observation.found(server, 0, nowMillis, null, null, null, body)));
  }
}
