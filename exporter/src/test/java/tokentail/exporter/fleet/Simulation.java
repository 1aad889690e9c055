package tokentail.exporter.fleet;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import tokentail.events.Behind;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.EngineKind;
import tokentail.events.Heartbeat;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;
import tokentail.events.Source;
import tokentail.exporter.detect.Incident;
import tokentail.exporter.detect.IncidentKind;
import tokentail.exporter.detect.Objectives;
import tokentail.exporter.detect.Peers;
import tokentail.exporter.prometheus.Metric;
import tokentail.exporter.prometheus.Samples;

/**
 * Servers whose steps take longer as their batches grow, logging into one fleet second by second.
 */
final class Simulation {
  /** How the fleet gets the events. All three must give the same incidents. */
  enum Mode {
    REPLAY,
    LIVE,
    /** Live, with a new fleet restored from saved state every 97 seconds. */
    RESTARTING
  }

  /** One server. Tests change its fields between runs. */
  final class Machine {
    final String name;
    String engine = "sglang";
    String model = "m";
    Map<String, String> labels = Map.of();
    double running = 32;
    double queued;
    double queueGrowth;
    double usage = 0.3;
    double context = 1000;
    double promptsPerToken = 0.5;
    double slowdown = 1;
    Double acceptLength;
    boolean silent;
    boolean stale;
    boolean shipped;
    private long offset;
    private int lastLineSecond;

    Machine(String name) {
      this.name = name;
    }

    double speed() {
      double stepSeconds =
          0.01 * (1 + running / 100 + running * context / 400_000)
              + running * promptsPerToken / 50_000;
      return (acceptLength == null ? 1 : acceptLength) / (stepSeconds * slowdown);
    }

    void log(Body... bodies) {
      for (Body body : bodies) {
        offset += 100;
        fleet.apply(
            new Observation(
                new Source("h", name, shipped ? "topic/0" : "/" + name.replace('/', '_'), labels),
                offset,
                Origin.LOG,
                false,
                now(),
                now(),
                false,
                engine,
                model,
                null,
                body,
                stale));
      }
    }

    private void tick() {
      queued += queueGrowth;
      double speed = speed() * (1 - 0.1 * random.nextDouble());
      double total = speed * running;
      int seconds = second - lastLineSecond;
      if (silent || running == 0) {
        lastLineSecond = second;
      } else if (engine.equals("sglang") && seconds >= 2) {
        lastLineSecond = second;
        log(
            new PrefillBatch(
                1L,
                (long) (total * seconds * promptsPerToken),
                0L,
                usage,
                (long) running,
                (long) queued,
                null,
                Map.of()),
            new DecodeBatch(
                (long) running,
                (long) queued,
                (long) (running * context),
                usage,
                total,
                null,
                acceptLength,
                null,
                null,
                null,
                Map.of()));
      } else if (engine.equals("vllm") && seconds >= 10) {
        lastLineSecond = second;
        log(Script.vllm((long) running, (long) queued, total * promptsPerToken, total));
        if (acceptLength != null) {
          log(Script.acceptLength(acceptLength));
        }
      } else if (!EngineKind.of(engine).printsBatches() && total * seconds >= 1000) {
        lastLineSecond = second;
        long tokens = Math.round(total * seconds);
        boolean tgi = engine.equals("tgi");
        log(
            new Request(
                null,
                null,
                tokens,
                null,
                null,
                tokens / speed,
                tgi ? 0.0 : null,
                null,
                tgi ? null : speed,
                null,
                false,
                null,
                null,
                null,
                false,
                false,
                Map.of()));
      }
    }
  }

  private final Mode mode;
  private final ExportSettings settings;
  private final Random random = new Random(1);
  private final List<Machine> machines = new ArrayList<>();
  private Fleet fleet;
  private int second;

  Simulation(Mode mode, Objectives.Entry... objectives) {
    this.mode = mode;
    settings =
        new ExportSettings(
            Duration.ofSeconds(30),
            Duration.ofHours(24),
            100,
            ExportSettings.DEFAULT_MAX_SERIES,
            new Objectives(List.of(objectives)));
    fleet = newFleet();
  }

  private Fleet newFleet() {
    return new Fleet(
        settings,
        mode == Mode.REPLAY ? FleetClock.eventTime(this::now) : FleetClock.live(this::now),
        new Limits(100, ExportSettings.DEFAULT_MAX_SERIES),
        new Peers());
  }

  long now() {
    return Script.START + 1000L * second;
  }

  Machine add(String name) {
    Machine machine = new Machine(name);
    machine.lastLineSecond = second;
    machines.add(machine);
    return machine;
  }

  Simulation run(double minutes) {
    return run(minutes, () -> {});
  }

  Simulation run(double minutes, Runnable everySecond) {
    for (long end = second + Math.round(60 * minutes); second < end; ) {
      second++;
      everySecond.run();
      machines.forEach(Machine::tick);
      if (second % 5 == 0) {
        fleet.apply(
            new Heartbeat(
                "h", now(), now(), 0, 0, 0, false, Behind.NONE, List.of(), Map.of(), false));
        fleet.sweep();
      }
      if (mode == Mode.RESTARTING && second % 97 == 0) {
        restart();
      }
    }
    return this;
  }

  private void restart() {
    byte[] saved = Script.save(fleet);
    fleet = newFleet();
    try {
      Script.restore(fleet, saved);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  ServerView view(Machine machine) {
    return view().servers().stream()
        .filter(view -> machine.name.equals(view.labels().get("server")))
        .findFirst()
        .orElseThrow();
  }

  List<IncidentKind> open(Machine machine) {
    return view(machine).verdicts().open().stream().map(Incident::kind).toList();
  }

  Incident only(Machine machine) {
    List<Incident> open = view(machine).verdicts().open();
    assertEquals(1, open.size(), open::toString);
    return open.get(0);
  }

  /** How many incidents of each kind there have ever been. */
  Map<String, Long> counts(Machine machine) {
    return view(machine).verdicts().counts();
  }

  /** The samples of one metric, by their labels. */
  Map<String, Double> samples(Metric metric) {
    Map<String, Double> samples = new TreeMap<>();
    Samples.write(metric, view(), (name, labels, value) -> samples.put(labels.toString(), value));
    return samples;
  }

  static double minuteOf(long millis) {
    return (millis - Script.START) / 60_000.0;
  }

  private FleetView view() {
    if (mode == Mode.REPLAY) {
      fleet.review();
    }
    return fleet.view();
  }
}
