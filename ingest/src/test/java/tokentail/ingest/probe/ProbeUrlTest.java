package tokentail.ingest.probe;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Only text is handled here: no connection is made. */
class ProbeUrlTest {
  private static ProbeTarget fill(String url, String capture) {
    return new ProbeUrl(url, false, Credentials.NONE).fill(Map.of("x", capture));
  }

  @Test
  void fillsEachPart() {
    assertEquals(
        new ProbeTarget(false, "gpu-7.test", 80, "", Credentials.NONE),
        fill("http://{x}.test/", "GPU-7"));
    assertEquals(
        new ProbeTarget(false, "[::1]", 8003, "", Credentials.NONE),
        fill("http://[::1]:800{x}", "3"));
    assertEquals(
        new ProbeTarget(true, "a_b", 443, "/llm/c", Credentials.NONE),
        fill("https://a_b/llm/{x}/", "c"));
  }

  @Test
  void aCaptureCannotChangeTheStructure() {
    for (String capture : List.of("", "..", "a/b", "a@b", "a:1", "a#", "a?", "a b", "a\n", "$0")) {
      for (String url : List.of("http://{x}.test", "http://a.test:1{x}", "http://a.test/{x}")) {
        assertNull(fill(url, capture), url + " with " + capture);
      }
    }
    assertNull(fill("http://a.test:{x}", "80a"));
    assertNull(fill("http://a.test:{x}", "65536"));
  }

  @Test
  void refusesWhatIsNoAddressWithoutRepeatingIt() {
    for (String url :
        List.of(
            "",
            "a.test:80",
            "ftp://a.test",
            "http://",
            "http://a.test:0",
            "http://a.test:",
            "http://me:secret@a.test",
            "http://a.test/?key=secret",
            "{x}://a.test")) {
      var error =
          assertThrows(
              IllegalArgumentException.class,
              () -> new ProbeUrl(url, false, Credentials.NONE),
              url);
      assertFalse(error.getMessage().contains("secret"));
    }
  }
}
