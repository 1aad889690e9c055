package tokentail.ingest.probe;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tokentail.events.Body;
import tokentail.events.InFlight;
import tokentail.events.Lifecycle;
import tokentail.events.Lifecycle.Detail;
import tokentail.events.Lifecycle.Reason;
import tokentail.events.Lifecycle.State;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.Source;
import tokentail.ingest.parse.ParserSettings;
import tokentail.ingest.parse.own.SourceFormats;

/** The prober over llama.cpp servers whose events the test makes. */
class ProberTest {
  private final LoopbackServer server = new LoopbackServer();
  private final List<String> warnings = new ArrayList<>();
  private final Prober prober = new Prober(event -> {}, warnings::add);
  private long now = 1_000_000;

  ProberTest() throws IOException {}

  @AfterEach
  void close() {
    prober.close();
    server.close();
  }

  private final class ReadLog implements ProbedLog {
    @Override
    public String file() {
      return "a.log";
    }

    @Override
    public long size() {
      return 0;
    }

    @Override
    public long modifiedMillis() {
      return now;
    }

    @Override
    public long certainThroughMillis() {
      return now;
    }
  }

  private Consumer<Body> add(String name) {
    Consumer<Observation> events =
        prober.add(
            new ReadLog(),
            new ProbeUrl("http://127.0.0.1:" + server.port + "/{name}", false, Credentials.NONE),
            Map.of("name", name),
            new ParserSettings(
                "host", name, true, Map.of(), null, ZoneOffset.UTC, 1, 0, SourceFormats.NONE),
            null,
            0,
            now);
    Source source = new Source("host", name, "a.log", Map.of());
    return body ->
        events.accept(
            new Observation(
                source,
                0,
                Origin.LOG,
                false,
                now,
                now,
                false,
                "llamacpp",
                null,
                null,
                body,
                false));
  }

  private void tick() {
    now += 200;
    prober.poll(now);
    LockSupport.parkNanos(1_000_000);
  }

  private void untilAsked(int count) {
    for (int ticks = 0; server.asked.size() < count; ticks++) {
      assertTrue(ticks < 20_000, server.asked::toString);
      tick();
    }
  }

  @Test
  void llamaCppsSlotsAreNeverAsked() {
    add("a").accept(new InFlight(1, true));
    untilAsked(2);
    assertEquals(List.of("/a/health", "/a/health"), server.asked);
    assertEquals(List.of(), warnings);
  }

  @Test
  void aSecondProcessThatFindsThePortTakenDoesNotEndTheAsking() {
    Consumer<Body> log = add("a");
    Lifecycle portTaken = new Lifecycle(State.CRASHED, Reason.EXCEPTION, Detail.PORT_IN_USE);
    log.accept(new Lifecycle(State.READY, null));
    log.accept(portTaken);
    log.accept(new Lifecycle(State.STARTING, null));
    log.accept(portTaken);
    untilAsked(1);
    assertEquals(List.of("/a/health"), server.asked);
  }

  @Test
  void aHungFleetHoldsABoundedNumberOfCalls() {
    server.handler = exchange -> {};
    for (int i = 0; i < 10_000; i++) {
      add("s" + i).accept(new InFlight(1, true));
    }
    untilAsked(Asker.MOST_CALLS);
    for (int i = 0; i < 50; i++) {
      tick();
    }
    assertEquals(Asker.MOST_CALLS, server.asked.size());
  }
}
