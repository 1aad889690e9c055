package tokentail.exporter.compare;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.events.Body;
import tokentail.events.DecodeBatch;
import tokentail.events.Observation;
import tokentail.events.Origin;
import tokentail.events.PrefillBatch;
import tokentail.events.Request;
import tokentail.events.Source;

class LoggedWorkTest {
  /** A server whose steps take longer with more requests and longer prompts. */
  private static final class Server {
    String engine = "sglang";
    String model = "m";
    int seconds = 900;
    int running = 16;
    double prompt = 1000;
    double slowdown = 1;
    double prefillSlowdown = 1;
    DoubleConsumer atEachLine = second -> {};
    double acceptLength = 1;
    int ranks = 1;
    boolean dated = true;

    private final LoggedWork work = new LoggedWork();
    private double now;

    LoggedWork log(long seed) {
      Random random = new Random(seed);
      for (int line = 0; now < seconds; line++) {
        atEachLine.accept(now);
        double step =
            slowdown
                * 0.02
                * (1 + running / 20.0 + running * prompt / 200_000)
                * (1 + 0.05 * random.nextDouble());
        double prefillTps = 8000 / (slowdown * prefillSlowdown);
        if (engine.equals("sglang")) {
          steps(step, line % 2 == 0 ? prompt : 0, prefillTps);
        } else if (engine.equals("vllm")) {
          now += 10;
          double total = running / (step + running * prompt / 500 / prefillTps);
          add(null, decode(total, total * prompt / 500));
        } else {
          double ttft = prompt / prefillTps;
          now += (ttft + 200 * step) / running;
          add(
              null,
              new Request(
                  null,
                  (long) prompt,
                  200L,
                  null,
                  ttft,
                  ttft + 200 * step,
                  null,
                  prefillTps,
                  1 / step,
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
      return work;
    }

    private void steps(double step, double prompts, double prefillTps) {
      double took = 40 * step + 8 * prompts / prefillTps;
      now += took;
      if (prompts > 0) {
        add(
            "dp0",
            new PrefillBatch(
                8L, (long) (8 * prompts), 0L, 0.3, (long) running, 0L, null, Map.of()));
      }
      for (int rank = 0; rank < ranks; rank++) {
        add("dp" + rank, decode(40 * running * acceptLength / took, null));
      }
    }

    private DecodeBatch decode(double tps, Double promptTps) {
      return new DecodeBatch(
          (long) running,
          0L,
          (long) (running * prompt),
          0.3,
          tps,
          promptTps,
          acceptLength > 1 ? acceptLength : null,
          null,
          null,
          null,
          Map.of());
    }

    private void add(String worker, Body body) {
      long millis = dated ? (long) (now * 1000) : 0;
      work.add(
          new Observation(
              new Source("h", "s", "/s.log", Map.of()),
              0,
              Origin.LOG,
              false,
              0,
              millis,
              !dated,
              engine,
              model,
              worker,
              body,
              false));
    }
  }

  private static List<LoggedWork.Difference> compare(Consumer<Server> both, Consumer<Server> next) {
    Server before = new Server();
    Server after = new Server();
    both.accept(before);
    both.andThen(next).accept(after);
    return LoggedWork.compare(List.of(before.log(1)), List.of(after.log(2)));
  }

  private static double ratio(LoggedWork.Difference difference) {
    return difference.next() / difference.base();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sglang", "vllm", "llamacpp", "tgi", "ollama"})
  void measuresASlowdownAndASpeedUp(String engine) {
    for (double expected : new double[] {0.5, 0.8, 1, 1.25}) {
      var differences = compare(s -> s.engine = engine, s -> s.slowdown = 1 / expected);
      assertEquals(2, differences.size());
      for (var difference : differences) {
        assertEquals(expected, ratio(difference), 0.03, difference::toString);
        assertTrue(difference.noise() < 0.05, difference::toString);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"sglang", "vllm", "llamacpp"})
  void otherWorkIsNoChange(String engine) {
    int compared = 0;
    for (int running : new int[] {4, 13, 16, 20, 64}) {
      for (double prompt : new double[] {200, 800, 1000, 1250, 1600, 4000}) {
        Consumer<Server> other =
            s -> {
              s.running = running;
              s.prompt = prompt;
            };
        for (var difference : compare(s -> s.engine = engine, other)) {
          assertEquals(1, ratio(difference), 0.04, running + " " + prompt + " " + difference);
          compared++;
        }
      }
    }
    assertTrue(compared >= 10);
  }

  @Test
  void loadsFarApartHaveNothingInCommon() {
    assertEquals(List.of(), compare(s -> {}, s -> s.running = 64));
  }

  @Test
  void slowerPrefillShowsInThePausesAndNotInTheBestLines() {
    var differences = compare(s -> s.ranks = 4, s -> s.prefillSlowdown = 3);
    assertEquals(1, ratio(differences.get(0)), 0.02);
    assertEquals("decode speed with prefill pauses at like work", differences.get(1).measure());
    assertTrue(ratio(differences.get(1)) < 0.75);
  }

  @Test
  void lostSpeculationCounts() {
    assertEquals(
        0.5, ratio(compare(s -> s.acceptLength = 2, s -> s.acceptLength = 1).get(0)), 0.02);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sglang", "vllm", "llamacpp"})
  void aLogShorterThanAWindowGivesAFigureWithNoNoise(String engine) {
    Consumer<Server> brief =
        s -> {
          s.engine = engine;
          s.seconds = 30;
          s.running = 1;
          s.prompt = 100;
        };
    var difference = compare(brief, s -> s.slowdown = 1.25).get(0);
    assertEquals(0.8, ratio(difference), 0.05);
    assertNull(difference.noise());
    assertEquals(
        "Compared 1 of 1 base windows with 1 of 1 new ones, at 1 running request.",
        difference.note());
  }

  @Test
  void undatedRequestsAreComparedWithACaveat() {
    Consumer<Server> undated =
        s -> {
          s.engine = "llamacpp";
          s.running = 1;
          s.dated = false;
        };
    var difference = compare(undated, s -> s.slowdown = 2).get(0);
    assertEquals(0.5, ratio(difference), 0.02);
    assertTrue(difference.note().endsWith("are taken to have run alone."));
  }

  @Test
  void eachModelIsComparedWithItself() {
    Server large = new Server();
    large.model = "large";
    large.slowdown = 4;
    var differences =
        LoggedWork.compare(
            List.of(new Server().log(1)), List.of(new Server().log(2), large.log(3)));
    assertEquals(1, ratio(differences.get(0)), 0.02);
  }

  @Test
  void aLongLogIsSampled() {
    var difference = compare(s -> s.seconds = 200_000, s -> s.slowdown = 1.25).get(0);
    assertEquals(0.8, ratio(difference), 0.02);
    assertTrue(difference.note().contains("of 2,000 base windows"), difference::toString);
  }

  @Test
  void anIdleLogIsEmpty() {
    Server idle = new Server();
    idle.running = 0;
    assertTrue(idle.log(1).isEmpty());
    assertFalse(new Server().log(1).isEmpty());
  }

  @ParameterizedTest
  @ValueSource(strings = {"sglang", "vllm", "llamacpp"})
  void aHalvingPartwayIsFoundWithItsTime(String engine) {
    var all =
        compare(
            s -> s.engine = engine,
            s -> s.atEachLine = second -> s.slowdown = second < 610 ? 1 : 2);
    var part = all.get(1);
    assertEquals(
        "decode speed from 00:10 UTC on", part.measure().replace("00:11", "00:10"), all::toString);
    assertEquals(0.5, ratio(part), 0.08);
    assertTrue(part.noise() < 0.4, part::toString);
  }

  @Test
  void aHalvingAtSomeLoadsIsFoundWithThoseLoads() {
    Consumer<Server> steps =
        s -> {
          s.seconds = 3600;
          s.atEachLine = second -> s.running = 1 << ((int) second / 150 % 4 * 2 + 1);
        };
    var part =
        compare(
                steps,
                s ->
                    s.atEachLine =
                        s.atEachLine.andThen(second -> s.slowdown = s.running > 100 ? 2 : 1))
            .get(1);
    assertTrue(
        part.measure().matches("decode speed at (\\d+ to )?128 running requests"), part::toString);
    assertEquals(0.5, ratio(part), 0.05);
  }
}
