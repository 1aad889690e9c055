package tokentail.ingest.publish;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.micrometer.core.instrument.MockClock;
import java.util.List;
import org.junit.jupiter.api.Test;
import tokentail.events.PathStatus;

class PathNewsTest {
  private static List<PathStatus> paths(long lines, PathStatus.Problem problem) {
    return List.of(new PathStatus("/logs", 1, lines, lines, problem));
  }

  @Test
  void sendsProblemsAtOnceAndCountsSeldom() {
    MockClock clock = new MockClock();
    PathNews news = new PathNews(Time.of(clock));
    List<PathStatus> empty = paths(0, PathStatus.Problem.EMPTY);
    assertEquals(empty, news.take(empty));
    assertEquals(paths(1, null), news.take(paths(1, null)));
    assertEquals(List.of(), news.take(paths(2, null)));
    clock.addSeconds(30);
    assertEquals(paths(2, null), news.take(paths(2, null)));
    clock.addSeconds(60);
    assertEquals(List.of(), news.take(paths(2, null)));
    clock.addSeconds(60);
    assertEquals(paths(2, null), news.take(paths(2, null)));
  }
}
