package tokentail.ingest.tail;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each tick reads 4 MiB of a file at most, so these files end in time only if they are passed. */
class NotALogTest {
  private static final long HUGE = 200L << 30;

  @TempDir Path folder;

  private static byte[] noise(int mebibytes) {
    byte[] bytes = new byte[mebibytes << 20];
    new Random(1).nextBytes(bytes);
    return bytes;
  }

  private static double passedOver(Rig rig) {
    return rig.meters.counter("tokentail.ingest.skipped", "reason", "not_a_log").count();
  }

  @Test
  void passesOverZerosAndWeights() throws IOException {
    try (Rig rig = new Rig(folder, 0, ".")) {
      rig.resize("disk.img", HUGE);
      rig.append("weights", "{\"__metadata__\":{}}\n");
      rig.append("weights", noise(64));
      rig.clock.addSeconds(60);
      rig.append("app.log", 3);
      rig.run(2);
      assertEquals(0, rig.tailer.lagBytes());
      rig.append("weights", noise(8));
      rig.assertEachLineOnceInOrder();
      assertEquals(2, passedOver(rig));
    }
  }

  @WithKills
  void readsALogWholeAroundHugeHoles(long seed) throws IOException {
    try (Rig rig = new Rig(folder, seed, "app.log")) {
      rig.writeAt("app.log", HUGE + 77, rig.lines(5000));
      rig.run(60);
      rig.writeAt("app.log", 2 * HUGE + 5, rig.lines(1));
      rig.run(60);
      rig.assertEachLineOnceInOrder();
      assertEquals(0, passedOver(rig));
    }
  }

  @Test
  void readsALogThatHasBinaryDataInIt() throws IOException {
    try (Rig rig = new Rig(folder, 0, "app.log")) {
      rig.append("app.log", noise(6));
      rig.append("app.log", "\n" + rig.lines(5000));
      rig.assertEachLineOnceInOrder();
      assertEquals(0, passedOver(rig));
    }
  }

  @Test
  void readsTheLinesBetweenHugeHoles() throws IOException {
    try (Rig rig = new Rig(folder, 0, "app.log")) {
      for (int hole = 1; hole <= 3; hole++) {
        rig.writeAt("app.log", hole * HUGE + 77_777_777L * hole * hole, rig.lines(3));
      }
      rig.run(60);
      rig.assertEachLineOnceInOrder();
    }
  }
}
