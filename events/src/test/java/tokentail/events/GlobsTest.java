package tokentail.events;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tokentail.events.text.Globs;

class GlobsTest {
  private static Matcher matcher(Globs.Translation glob, String text) {
    return Pattern.compile(glob.regex(), Pattern.DOTALL).matcher(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
          *.log a.log true true
          *.log a/b.log false true
          a?b a/b false true
          **/b.log a/a/b.log true true
          **/b.log b.log true false
          gpu[1-3] gpu2 true true
          gpu[!1-3] gpu2 false false
          gpu[^1-3] gpu4 true true
          gpu[\\d] gpu4 true false
          a.{out,e*} a.err true true
          {a,{b,c}} c false true
          {job} 41 true false
          a,b a,b true true
          a.b axb false false
          """)
  void matchesByFlavour(String glob, String text, boolean asPath, boolean asName) {
    assertEquals(asPath, matcher(Globs.ofPath(glob), text).matches(), "as a path");
    assertEquals(asName, matcher(Globs.ofName(glob), text).matches(), "as a name");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a[1", "a{b", "a}b"})
  void takesALoneBracketLiterallyInAPathAndRefusesItInAName(String glob) {
    assertFalse(Globs.hasWildcard(glob));
    assertTrue(matcher(Globs.ofPath(glob), glob).matches());
    assertThrows(PatternSyntaxException.class, () -> matcher(Globs.ofName(glob), glob));
  }

  @Test
  void numbersCapturesPastAlternatives() {
    Globs.Translation glob = Globs.ofPath("{job}/{a,b}/{node}.out");
    Matcher matcher = matcher(glob, "41/b/gpu7.out");
    assertTrue(matcher.matches());
    assertEquals(List.of("job", "node"), glob.captureNames());
    assertEquals(List.of("41", "gpu7"), List.of(matcher.group(1), matcher.group(2)));
  }
}
