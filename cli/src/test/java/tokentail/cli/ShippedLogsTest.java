package tokentail.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShippedLogsTest {
  private static final String DECODE =
      "2026-03-19T09:00:%02dZ %s llm[4]: Decode batch. #running-req: 7, #token: 100,"
          + " token usage: 0.10, gen throughput (token/s): 50.00, #queue-req: 0\n";

  @TempDir Path folder;

  private Path twoMachines(String more) throws IOException {
    StringBuilder text = new StringBuilder();
    for (int second = 0; second < 6; second++) {
      text.append(DECODE.formatted(second, second % 2 == 0 ? "gpu1" : "gpu2"));
    }
    return Files.writeString(folder.resolve("fleet.log"), text + more);
  }

  @Test
  void explainsAFileWithoutQuotingIt() throws IOException {
    Path log = twoMachines("SECRET running: 3, waiting: 4, free: 5\n");
    Path other = Files.writeString(folder.resolve("other.log"), "SECRET\n");
    String out = Tokentail.inProcess("parse", "--explain", log, other).succeeded().out();
    for (String expected :
        List.of(
            "syslog",
            "sglang",
            "fleet on gpu2",
            "6 gave decode_batch",
            "1 gave no event",
            "line 7: it looks like statistics",
            "--enable-request-time-stats-logging",
            "no line is in a known format")) {
      assertTrue(out.contains(expected), out);
    }
    assertFalse(out.contains("SECRET"), out);
  }

  @Test
  void namesakesOnTwoNodesAreTwoServers() throws IOException {
    String out = Tokentail.inProcess("report", twoMachines("")).succeeded().out();
    assertTrue(out.contains("2 servers"), out);
  }

  @Test
  void aStreamIsRefusedWithWhatToUse() {
    for (Tokentail.Result result :
        List.of(Tokentail.inProcess("ingest", "-"), Tokentail.inProcess("run", "/dev/stdin"))) {
      assertEquals(2, result.status());
      assertTrue(result.err().contains("tokentail parse -"), result.err());
    }
  }
}
