package tokentail.ingest.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class EntryStreamTest {
  private static EntryStream printed(String text) {
    return new EntryStream(
        new ByteArrayInputStream(text.replace('\'', '"').getBytes(UTF_8)), false);
  }

  @Test
  void leavesACutOffLineForTheNextRun() throws IOException {
    EntryStream entries = printed("{'__CURSOR':'s=a;i=1'}\n{'__CURSOR':'s=a;i=2'");

    assertEquals("s=a;i=1", entries.next().cursor().toString());
    assertNull(entries.next());
  }

  @Test
  void keepsOnlyTheCursorOfAnEntryPastTheLimit() throws IOException {
    Entry entry =
        printed("{'MESSAGE':'" + "x".repeat(17 << 20) + "','__CURSOR':'s=a;i=1'}\n").next();

    assertEquals("s=a;i=1", entry.cursor().toString());
    assertNull(entry.json());
  }

  @Test
  void onlyTheServiceManagerCanSpeakOfAnotherUnit() throws IOException {
    String about =
        "{'__CURSOR':'s=a','UNIT':'llm.service','_SYSTEMD_UNIT':'own.scope','_PID':'%s'}\n";

    assertEquals("llm.service", printed(about.formatted(1)).next().unit());
    assertEquals("own.scope", printed(about.formatted(77)).next().unit());
  }
}
