package tokentail.ingest.tail;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rotations in every compression, and their order. */
class ArchivesTest {
  @TempDir Path folder;

  private static byte[] compress(String suffix, String text) throws IOException {
    String name = suffix.replace("bz2", "bzip2").replace("zst", "zstd");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        new CompressorStreamFactory().createCompressorOutputStream(name, bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(strings = {"gz", "bz2", "xz", "zst"})
  void finishesALogInAnArchiveOfTwoPartsThatIsWrittenSlowly(String suffix) throws IOException {
    try (Rig rig = new Rig(folder, 5, "app.log")) {
      rig.append("app.log", 60);
      rig.run(3);
      rig.stop();
      String archive = "app.log.1." + suffix;
      rig.append(archive, compress(suffix, Files.readString(rig.path("app.log"))));
      byte[] rest = compress(suffix, rig.lines(3000));
      Files.delete(rig.path("app.log"));
      rig.append(archive, Arrays.copyOf(rest, rest.length / 2));
      rig.append("app.log", 10);
      rig.run(3);
      rig.append(archive, Arrays.copyOfRange(rest, rest.length / 2, rest.length));
      rig.assertEachLineOnceInOrder();
      assertEquals(0, rig.report.gaps());
    }
  }

  @Test
  void readsArchivesWithLargeWindowsOneAfterAnother() throws IOException {
    try (Rig rig = new Rig(folder, 0, "*.log")) {
      for (int i = 0; i < 3; i++) {
        rig.append(i + ".log.1.zst", compress("zst", rig.lines(5000)));
        rig.append(i + ".log", "");
      }
      rig.settle();
      assertEquals(15_000, rig.numbers().size());
      assertTrue(Rig.runs(rig.numbers()).split(" ", -1).length <= 3);
    }
  }

  @Test
  void refusesAHugeWindowAndReadsOn() throws IOException {
    try (Rig rig = new Rig(folder, 0, "app.log")) {
      // A frame that asks for 1 GiB, and holds one raw byte.
      rig.append(
          "app.log.1.zst",
          new byte[] {0x28, (byte) 0xb5, 0x2f, (byte) 0xfd, 0, (byte) 0xa0, 9, 0, 0, 'x'});
      rig.append("app.log", 10);
      rig.assertEachLineOnceInOrder();
      assertEquals(
          1, rig.meters.counter("tokentail.ingest.skipped", "reason", "window_too_large").count());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ".20260302-100000.gz .20260302-110000.gz .20260302-120000",
        ".10.gz .9",
        ".2026-03-02.9 .2026-03-02.10 .2026-03-03.1",
        "-1772445600.gz -1772445700 -1772445800"
      })
  void followsNamesAgainstModificationTimes(String oldestFirst) throws IOException {
    try (Rig rig = new Rig(folder, 0, "0.log")) {
      String[] suffixes = oldestFirst.split(" ", -1);
      for (String suffix : suffixes) {
        String text = rig.lines(5);
        rig.append(
            "0.log" + suffix, suffix.endsWith(".gz") ? compress("gz", text) : text.getBytes(UTF_8));
      }
      rig.touch("0.log" + suffixes[1]);
      rig.touch("0.log" + suffixes[0]);
      rig.append("0.log", 5);
      rig.assertEachLineOnceInOrder();
    }
  }
}
