package tokentail.events.text;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
          prod/* prod/chat-0/server true
          node? node7 true
          node? node17 false
          node[1-3] node2 true
          node[!1-3] node2 false
          {a,b}-* b-1 true
          a.b axb false
          job[1] job[1] true
          """)
  void matchesWholeNames(String glob, String name, boolean matches) {
    assertEquals(matches, new Glob(glob).matches(name));
  }

  @Test
  void refusesAnOpenBracket() {
    assertThrows(IllegalArgumentException.class, () -> new Glob("node[1"));
  }
}
