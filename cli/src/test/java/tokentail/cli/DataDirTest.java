package tokentail.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The embedded broker's folder: who can read it, and what happens when it has lost events. */
@Tag("slow")
class DataDirTest {
  @TempDir Path logs;
  @TempDir Path data;

  @Test
  void onlyTheOwnerReachesTheDataAndTheBroker() throws Exception {
    Path kcat = Programs.require("kcat");
    Files.setPosixFilePermissions(data, PosixFilePermissions.fromString("rwxr-xr-x"));
    new NumberedLog(logs.resolve("chat.log")).append(1);
    try (Tokentail run =
        Tokentail.start("run", logs, "--data-dir", data, "--listen", "127.0.0.1:0")) {
      Page.await(run, 0, "llm_used_tokens");
      assertEquals("rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(data)));

      String printed =
          run.err().lines().filter(line -> line.contains("kcat -F")).findAny().orElseThrow();
      assertTrue(
          output(printed.substring(printed.indexOf("kcat")) + " -e").contains("decode_batch"));
      String port = Files.readString(data.resolve("port")).strip();
      assertFalse(output(kcat + " -L -m 2 -b 127.0.0.1:" + port).contains("tokentail.events"));
      assertEquals(1, replayed().size(), "another command of the owner's joins the broker");
    }
  }

  private static String output(String command) throws IOException {
    return new String(
        new ProcessBuilder("sh", "-c", command)
            .redirectErrorStream(true)
            .start()
            .getInputStream()
            .readAllBytes(),
        UTF_8);
  }

  /** Cutting off 10 bytes takes only the end of the last commit's marker. */
  @ParameterizedTest
  @ValueSource(ints = {10, 150_000, Integer.MAX_VALUE})
  void readsAgainWhatWasCutOffTheEvents(int bytes) throws Exception {
    NumberedLog log = new NumberedLog(logs.resolve("chat.log")).append(20_000);
    ingest();
    log.append(5);
    ingest();
    cutEvents(bytes);

    assertTrue(
        Tokentail.run("replay", "--data-dir", data).succeeded().err().contains("was cut off"));
    String said = ingest();

    assertTrue(said.contains("was cut off") && !said.contains("gap"), said);
    assertEquals(LongStream.range(0, log.written()).boxed().toList(), replayed());
  }

  @Test
  void countsAGapForWhatTheFilesNoLongerHold() throws Exception {
    NumberedLog kept = new NumberedLog(logs.resolve("kept.log")).append(10);
    NumberedLog deleted = new NumberedLog(logs.resolve("deleted.log")).append(10);
    ingest();
    cutEvents(Integer.MAX_VALUE); // All, since the two files may have been committed apart.
    Files.delete(deleted.path);

    assertTrue(ingest().contains("counts as 1 gap"));
    assertEquals(kept.written(), replayed().size());
  }

  private String ingest() {
    return Tokentail.run("ingest", "--once", logs, "--data-dir", data).succeeded().err();
  }

  private void cutEvents(int bytes) throws IOException {
    Path segment = data.resolve("kafka/tokentail.events-0/00000000000000000000.log");
    try (FileChannel file = FileChannel.open(segment, StandardOpenOption.WRITE)) {
      file.truncate(Math.max(0, file.size() - bytes));
    }
  }

  private List<Long> replayed() {
    Tokentail.Result replay = Tokentail.run("replay", "--data-dir", data).succeeded();
    assertFalse(replay.err().contains("warning"), replay.err());
    return Pattern.compile("\"used_tokens\":(\\d+)")
        .matcher(replay.out())
        .results()
        .map(found -> Long.valueOf(found.group(1)))
        .sorted()
        .toList();
  }
}
