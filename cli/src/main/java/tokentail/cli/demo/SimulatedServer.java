package tokentail.cli.demo;

import java.time.ZonedDateTime;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** One server of the demo: schedulers under a gently varying load, an incident, and their log. */
final class SimulatedServer {
  private static final int USUAL_CLIENTS = 36;
  private static final double DRAIN_SECONDS = 45;

  private final String name;
  private final String model;
  private final EngineLog log;
  private final int workerCount;
  private final ScriptedFault incident;
  private final Random random;
  private final double loadPhase;

  /** Empty while the server is down. */
  private List<Scheduler> workers = List.of();

  SimulatedServer(
      String name, String model, EngineLog log, int workerCount, ScriptedFault incident) {
    this.name = name;
    this.model = model;
    this.log = log;
    this.workerCount = workerCount;
    this.incident = incident;
    this.random = new Random(name.hashCode());
    this.loadPhase = random.nextInt(100);
  }

  String name() {
    return name;
  }

  ScriptedFault incident() {
    return incident;
  }

  /** Lives through the {@code seconds} that end {@code now}, and returns what it logged. */
  String tick(ZonedDateTime now, double secondsSinceStart, double seconds) {
    double age = incident.ageSeconds(secondsSinceStart);
    ScriptedFault current = age < 0 ? ScriptedFault.NONE : incident;
    if (current == ScriptedFault.STALL) {
      return "";
    }
    if (current == ScriptedFault.CRASH) {
      boolean justDied = !workers.isEmpty();
      workers = List.of();
      return justDied ? log.outOfMemory(now) : "";
    }
    if (workers.isEmpty()) {
      int poolTokens =
          incident == ScriptedFault.GROWING_QUEUE || incident == ScriptedFault.LONG_PROMPTS
              ? 2_000_000
              : 160_000;
      workers =
          Stream.generate(() -> new Scheduler(random, poolTokens)).limit(workerCount).toList();
      return log.starting(now, model) + log.ready(now);
    }
    double load = USUAL_CLIENTS * (1 + 0.1 * Math.sin(secondsSinceStart / 25 + loadPhase));
    double clients =
        switch (current) {
          case DRAIN -> load * Math.max(0, 1 - age / DRAIN_SECONDS);
          case CACHE_FULL -> load + Scheduler.MAX_RUNNING * 0.7;
          case GROWING_QUEUE -> Scheduler.MAX_RUNNING + 2 * age;
          default -> load;
        };
    for (Scheduler worker : workers) {
      worker.promptTokens(
          current == ScriptedFault.LONG_PROMPTS ? 24_000 : Scheduler.USUAL_PROMPT_TOKENS);
      worker.run(
          seconds,
          (int) Math.round(clients),
          current == ScriptedFault.SLOWDOWN ? 2.6 : current == ScriptedFault.SLOW_PEER ? 2 : 1);
    }
    return log.progress(now, workers);
  }
}
