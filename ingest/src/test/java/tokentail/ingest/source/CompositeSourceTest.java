package tokentail.ingest.source;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tokentail.events.Behind;
import tokentail.events.Source;
import tokentail.ingest.source.SourceReader.Status;

class CompositeSourceTest {
  /** Has a backlog that fills all the room that it is given. */
  private static final class Part implements SourceReader {
    private final Status status;
    private final List<String> selectors;
    int turns;

    Part(Status status, String... selectors) {
      this.status = status;
      this.selectors = List.of(selectors);
    }

    @Override
    public void watch() {}

    @Override
    public boolean read(BooleanSupplier hasRoom) {
      turns++;
      while (hasRoom.getAsBoolean()) {
        Thread.onSpinWait();
      }
      return true;
    }

    @Override
    public boolean hasCaughtUp() {
      return false;
    }

    @Override
    public Status status() {
      return status;
    }

    @Override
    public List<String> selectors() {
      return selectors;
    }

    @Override
    public Advance takeAdvance() {
      return new Advance(List.of(), Source::file);
    }

    @Override
    public void close() {}
  }

  private static CompositeReader join(Part... parts) {
    CompositeReader reader = new CompositeReader();
    Stream.of(parts).forEach(part -> reader.add(sink -> part, event -> {}));
    return reader;
  }

  @Test
  void sharesTurnsBetweenBacklogs() {
    Part one = new Part(new Status(0, 0, 0, 0, Behind.NONE, List.of(), Map.of()));
    Part other = new Part(new Status(0, 0, 0, 0, Behind.NONE, List.of(), Map.of()));
    CompositeReader reader = join(one, other);
    for (int round = 0; round < 6; round++) {
      AtomicInteger room = new AtomicInteger(10);
      assertTrue(reader.read(() -> room.getAndDecrement() > 0));
    }
    assertEquals(List.of(3, 3), List.of(one.turns, other.turns));
  }

  @Test
  void aBacklogHoldsBackOnlyTheServersThatItNames() {
    Part files = new Part(new Status(900, 1, 2, 3, Behind.NONE, List.of(), Map.of()));
    Part naming =
        new Part(
            new Status(
                100, 10, 20, 30, new Behind(950, Map.of("file=a", 100L)), List.of(), Map.of()));
    Part covered = new Part(new Status(200, 0, 0, 0, Behind.NONE, List.of(), Map.of()), "file=b");
    assertEquals(
        new Status(
            100,
            11,
            22,
            33,
            new Behind(900, Map.of("file=a", 100L, "file=b", 200L)),
            List.of(),
            Map.of()),
        join(files, naming, covered).status());
    assertEquals(
        Behind.NONE,
        join(files, new Part(new Status(50, 0, 0, 0, Behind.NONE, List.of(), Map.of())))
            .status()
            .behind());
  }
}
